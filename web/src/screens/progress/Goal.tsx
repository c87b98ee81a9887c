import { useState } from "preact/hooks";
import { isRefusal } from "../../api/client";
import type { Pool } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { Dialog } from "../../components/Dialog";
import { TextField } from "../../components/fields";
import { can } from "../../state/me";
import { changePool, openPool, refreshPool } from "../../state/pool";
import { useUnsavedWork } from "../../state/unsavedWork";
import { useDraft } from "../../state/useForm";
import { goalOf, goalSentence } from "./status";
import { goalChanges, typedGoal } from "./typedGoal";

export function Goal({ pool }: { pool: Pool }) {
  const [isEditing, setEditing] = useState(false);
  const close = () => setEditing(false);
  return (
    <div class="goal row spread">
      <p>
        <strong>The goal.</strong> {goalSentence(goalOf(pool))}
      </p>
      {can("lead") && <Button action={() => setEditing(true)}>Change the goal</Button>}
      {isEditing && (
        <Dialog title="The goal" onClose={close}>
          <GoalForm pool={pool} onSaved={close} />
        </Dialog>
      )}
    </div>
  );
}

function GoalForm({ pool, onSaved }: { pool: Pool; onSaved: () => void }) {
  const { bind, edits } = useDraft(typedGoal(goalOf(pool)));
  const [opened] = useState(pool.goal);
  const [seen, setSeen] = useState(pool.goal);
  useUnsavedWork(Object.keys(edits).length > 0);

  async function save() {
    try {
      await changePool(pool.id, { goal: goalChanges(edits), seen: { goal: seen } });
      onSaved();
    } catch (error) {
      if (isRefusal(error, "stale")) {
        await refreshPool(pool.id); // The colleague's goal is now in view, so a second try may replace it.
        setSeen(openPool.peek()?.goal ?? seen);
      }
      throw error;
    }
  }

  return (
    <ActionForm submitLabel="Save the goal" action={save}>
      {JSON.stringify(pool.goal) !== JSON.stringify(opened) && (
        <p class="notice">The goal has just been changed. {goalSentence(goalOf(pool))}</p>
      )}
      <TextField
        label="The model may get wrong, in percent of all texts"
        hint="The fewer the model may get wrong, the more texts people must read. Lowering this can reopen a finished pool."
        type="number"
        required
        min={0}
        max={99}
        step="any"
        {...bind("maxError")}
      />
      <TextField
        label="How sure, in percent"
        hint="The chance that the finished labels meet the goal."
        type="number"
        required
        min={50}
        max={99.9999}
        step="any"
        {...bind("confidence")}
      />
      <TextField
        label="Most answers"
        hint="Leave this empty for no budget. If it is too small for the goal, every text still gets a label, with a weaker guarantee."
        type="number"
        min={1}
        max={1e9}
        {...bind("maxAnswers")}
      />
    </ActionForm>
  );
}
