import { useState } from "preact/hooks";
import { getItems } from "../../api/items";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { NameField } from "../../components/fields";
import { Failure } from "../../components/notices";
import { classChanges } from "../../labeling/classLines";
import { findClass } from "../../labeling/matching";
import { can } from "../../state/me";
import { changePool } from "../../state/pool";
import { showNote } from "../../state/toasts";
import { useUnsavedWork } from "../../state/unsavedWork";
import { useLoad } from "../../state/useLoad";
import { count, listed, quoted, shortened } from "../../wording/format";

const EXAMPLES = 3;
const EXAMPLE_LENGTH = 200;

/** The `params` of the warning `new_topic`. */
export type Topic = { words: string[]; size: number; examples: string[] };

export function NewTopic({ pool, topic }: { pool: Pool; topic: Topic }) {
  const examples = useLoad(() => getItems(pool.id, topic.examples.slice(0, EXAMPLES)), [topic.examples, pool.revision]);
  return (
    <div class="notice stack">
      <p>
        <strong>A new topic.</strong> About {count(topic.size)} of the added texts are unlike the earlier ones.
        {topic.words.length > 0 && ` They have words such as ${listed(topic.words)}.`}
      </p>
      <Failure error={examples.error} retry={examples.reload} />
      <ul class="examples">
        {examples.value?.map(({ id, text }) => (
          <li key={id} dir="auto">
            {shortened(text, EXAMPLE_LENGTH)}
          </li>
        ))}
      </ul>
      {can("lead") && <ClassForm pool={pool} words={topic.words} />}
    </div>
  );
}

function ClassForm({ pool, words }: { pool: Pool; words: string[] }) {
  const [typedName, setTypedName] = useState("");
  const name = typedName.trim();
  useUnsavedWork(name !== "");
  const isTaken = findClass(pool.classes, name) !== undefined;

  /** The topic's words describe the class, so that the model can guess it before its first label. */
  async function add() {
    await changePool(pool.id, classChanges(pool, [{ name, description: words.join(", ") }]));
    setTypedName("");
    showNote(`${quoted(name)} is now a class.`);
  }

  return (
    <ActionForm isRow submitLabel="Make it a class" isBlocked={isTaken} action={add}>
      <NameField
        label="Name of the new class"
        hint={isTaken ? "The pool has this class already." : undefined}
        value={typedName}
        onChange={setTypedName}
      />
    </ActionForm>
  );
}
