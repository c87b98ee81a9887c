import { useState } from "preact/hooks";
import type { Pool } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { Confirm, Dialog } from "../../components/Dialog";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { ClassLinesField } from "../../labeling/ClassLinesField";
import { classChanges, parseClassLines } from "../../labeling/classLines";
import { descriptionOf, findClass, inKeyOrder } from "../../labeling/matching";
import { allSaved } from "../../state/outbox";
import { changePool } from "../../state/pool";
import { useDraft } from "../../state/useForm";

export function Classes({ pool }: { pool: Pool }) {
  const [edited, setEdited] = useState<string | null>(null);
  const [lines, setLines] = useState("");
  const add = () => changePool(pool.id, classChanges(pool, parseClassLines(lines))).then(() => setLines(""));

  return (
    <Card title="Classes">
      <ul class="rows class-list">
        {inKeyOrder(pool).map((name) => (
          <li key={name}>
            <button type="button" onClick={() => setEdited(name)}>
              <strong dir="auto">{name}</strong>
              <span class="soft">{descriptionOf(pool, name) ?? "No description"}</span>
            </button>
          </li>
        ))}
      </ul>
      {pool.classes.length > 0 && <p class="soft">Choose a class to rename, describe, merge or remove it.</p>}
      <ActionForm submitLabel="Add classes" isBlocked={!lines.trim()} action={add}>
        <ClassLinesField label="New classes" value={lines} onChange={setLines} />
      </ActionForm>
      {edited !== null && <ClassDialog pool={pool} name={edited} onClose={() => setEdited(null)} />}
    </Card>
  );
}

function ClassDialog({ pool, name, onClose }: { pool: Pool; name: string; onClose: () => void }) {
  const { values, edits, bind } = useDraft({ name, description: descriptionOf(pool, name) ?? "" });
  const [isMerging, setMerging] = useState(false);
  const others = pool.classes.filter((other) => other !== name);
  const otherClass = findClass(others, values.name.trim());
  const newName = otherClass ?? values.name.trim();

  async function save() {
    await allSaved();
    await changePool(pool.id, {
      rename_classes: newName === name ? {} : { [name]: newName },
      class_descriptions: "description" in edits ? { [newName]: values.description.trim() || null } : {},
    });
    onClose();
  }

  if (isMerging) {
    const question = `Merge “${name}” into “${newName}”?`;
    return (
      <Confirm title={question} confirmLabel="Merge" action={save} onClose={() => setMerging(false)}>
        Every text of “{name}” gets the class “{newName}”. The two cannot be parted again.
      </Confirm>
    );
  }
  return (
    <Dialog title={`The class “${name}”`} onClose={onClose}>
      <ActionForm submitLabel="Save the class" action={otherClass ? () => setMerging(true) : save}>
        <TextField
          label="Class name"
          hint="Another class’s name merges the two."
          required
          pattern=".*\S.*"
          {...bind("name")}
        />
        <TextField label="Description" {...bind("description")} />
      </ActionForm>
      <Button look="quiet" action={() => changePool(pool.id, { remove_classes: [name] }).then(onClose)}>
        Remove this class
      </Button>
    </Dialog>
  );
}
