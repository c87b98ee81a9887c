import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { type Choices, Menu, TextArea, TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { linkTo } from "../../state/route";
import { showNote } from "../../state/toasts";
import { Conflicts, saveUnlessStale } from "./Conflicts";
import { useSharedTexts } from "./useSharedTexts";

const FIELDS = { name: "name", guidelines: "guidelines", goal: "target" } as const;

export function About({ pool }: { pool: Pool }) {
  const stored = { name: pool.name ?? "", guidelines: pool.guidelines ?? "", goal: pool.target ?? "" };
  const { bind, changes, conflicts, clear } = useSharedTexts(stored);
  const goals: Choices = [["", "Label everything"], ...pool.classes.map((name) => [name, `Find “${name}”`] as const)];

  async function save() {
    const values = Object.fromEntries(changes.map(({ name, typed }) => [FIELDS[name], typed.trim() || null]));
    const seen = Object.fromEntries(changes.map(({ name, seen }) => [FIELDS[name], seen || null]));
    if (!(await saveUnlessStale(pool, { ...values, seen }))) return;
    clear();
    showNote("Saved.");
  }

  return (
    <Card title="About this pool">
      <ActionForm submitLabel="Save" isBlocked={conflicts.length > 0} action={save}>
        <div class="fields">
          <TextField label="Name" {...bind("name")} />
          <Menu label="Goal" {...bind("goal")} choices={goals} />
        </div>
        {!pool.target && (
          <p class="soft">
            How many labels may be wrong is set under <a href={linkTo(pool.id, "progress")}>Progress</a>.
          </p>
        )}
        <TextArea label="Guidelines" hint="Everyone sees them while labeling." rows={6} {...bind("guidelines")} />
        <Conflicts of={conflicts} />
      </ActionForm>
    </Card>
  );
}
