import { useState } from "preact/hooks";
import type { Pool } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { Confirm, Dialog } from "../../components/Dialog";
import { NameField, TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { Warnings } from "../../components/notices";
import { classWarnings } from "../../files/uploadWarnings";
import { ClassLinesField } from "../../labeling/ClassLinesField";
import { classChanges, parseClassLines } from "../../labeling/classLines";
import { descriptionOf, findClass, inKeyOrder } from "../../labeling/matching";
import { allSaved } from "../../state/outbox";
import { changePool } from "../../state/pool";
import { linkTo } from "../../state/route";
import { useUnsavedWork } from "../../state/unsavedWork";
import { Conflicts, saveUnlessStale } from "./Conflicts";
import { useSharedTexts } from "./useSharedTexts";

export function Classes({ pool }: { pool: Pool }) {
  const [edited, setEdited] = useState<string | null>(null);
  const [lines, setLines] = useState("");
  const add = () => changePool(pool.id, classChanges(pool, parseClassLines(lines))).then(() => setLines(""));
  useUnsavedWork(lines.trim() !== "");

  return (
    <Card title="Classes">
      <Warnings of={classWarnings(pool)} />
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
      <a href={linkTo(pool.id, "settings", "topics")}>Make classes of the pool’s topics</a>
      {edited !== null && (
        <Dialog title={`The class “${edited}”`} onClose={() => setEdited(null)}>
          <ClassForm pool={pool} name={edited} onClose={() => setEdited(null)} />
        </Dialog>
      )}
    </Card>
  );
}

function ClassForm({ pool, name, onClose }: { pool: Pool; name: string; onClose: () => void }) {
  const { bind, changes, conflicts } = useSharedTexts({ name, description: descriptionOf(pool, name) ?? "" });
  const [isMerging, setMerging] = useState(false);
  const typedName = bind("name").value.trim();
  const others = pool.classes.filter((other) => other !== name);
  const otherClass = findClass(others, typedName);
  const newName = otherClass ?? typedName;
  const isGone = !pool.classes.includes(name);

  async function save() {
    const description = changes.find((change) => change.name === "description");
    await allSaved();
    const isSaved = await saveUnlessStale(pool, {
      rename_classes: newName === name ? {} : { [name]: newName },
      class_descriptions: description ? { [newName]: description.typed.trim() || null } : {},
      seen: { class_descriptions: description ? { [name]: description.seen || null } : {} },
    });
    if (isSaved) onClose();
  }

  return (
    <>
      {isGone && <p class="notice">Someone has renamed or removed this class meanwhile.</p>}
      <ActionForm
        submitLabel="Save the class"
        isBlocked={isGone || conflicts.length > 0}
        action={otherClass ? () => setMerging(true) : save}
      >
        <NameField label="Class name" hint="Another class’s name merges the two." {...bind("name")} />
        <TextField label="Description" {...bind("description")} />
        {!isGone && <Conflicts of={conflicts} />}
      </ActionForm>
      <Button look="quiet" action={() => changePool(pool.id, { remove_classes: [name] }).then(onClose)}>
        Remove this class
      </Button>
      {isMerging && (
        <Confirm
          title={`Merge “${name}” into “${newName}”?`}
          confirmLabel="Merge"
          action={save}
          onClose={() => setMerging(false)}
        >
          Every text of “{name}” gets the class “{newName}”. The two cannot be parted again.
        </Confirm>
      )}
    </>
  );
}
