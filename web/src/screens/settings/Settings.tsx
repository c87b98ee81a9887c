import { useState } from "preact/hooks";
import { downloadPool } from "../../api/downloads";
import { deletePool } from "../../api/pools";
import type { Pool } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { Confirm } from "../../components/Dialog";
import { Download, TABLE_FORMATS } from "../../components/Download";
import { type Choices, Menu, TextArea, TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { Warnings } from "../../components/notices";
import { releaseBatches } from "../../state/person";
import { changePool } from "../../state/pool";
import { goTo } from "../../state/route";
import { showNote } from "../../state/toasts";
import { useDraft } from "../../state/useForm";
import { counted, moment, poolName } from "../../wording/format";
import { AddTexts } from "./AddTexts";
import { Classes } from "./Classes";

export function Settings({ pool }: { pool: Pool }) {
  return (
    <>
      <Warnings of={pool.warnings} />
      <About pool={pool} />
      <Classes pool={pool} />
      <AddTexts pool={pool} />
      <Card title="Keep a copy">
        <p class="soft">
          As JSON Lines, the file has every text, answer and class, and can be uploaded again. Finishing then needs a
          new check sample.
        </p>
        <Download label="Download pool" formats={TABLE_FORMATS} download={(file) => downloadPool(pool.id, file)} />
      </Card>
      <Deletion pool={pool} />
    </>
  );
}

function About({ pool }: { pool: Pool }) {
  const { bind, edits, clear } = useDraft({
    name: pool.name ?? "",
    guidelines: pool.guidelines ?? "",
    target: pool.target ?? "",
  });
  const goals: Choices = [["", "Label everything"], ...pool.classes.map((name) => [name, `Find “${name}”`] as const)];

  async function save() {
    const changes = Object.entries(edits).map(([name, text]) => [name, text.trim() || null]);
    await changePool(pool.id, Object.fromEntries(changes));
    if ("target" in edits) await releaseBatches(pool.id); // That batch was for the old goal.
    clear();
    showNote("Saved.");
  }

  return (
    <Card title="About this pool">
      <ActionForm submitLabel="Save" action={save}>
        <div class="fields">
          <TextField label="Name" {...bind("name")} />
          <Menu label="Goal" {...bind("target")} choices={goals} />
        </div>
        <TextArea label="Guidelines" rows={6} {...bind("guidelines")} />
      </ActionForm>
    </Card>
  );
}

function Deletion({ pool }: { pool: Pool }) {
  const [isAsking, setAsking] = useState(false);
  const remove = () => deletePool(pool.id).then(() => goTo("", ""));
  return (
    <Card title="Delete">
      <Button action={() => setAsking(true)}>Delete this pool…</Button>
      {isAsking && (
        <Confirm title={`Delete “${poolName(pool)}”?`} action={remove} onClose={() => setAsking(false)}>
          This pool from {moment(pool.created_at)} has {counted(pool.counts.items, "text")} and{" "}
          {counted(pool.counts.labeled, "label")}. They are erased for everyone, and cannot be brought back.
        </Confirm>
      )}
    </Card>
  );
}
