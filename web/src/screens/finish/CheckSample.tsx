import { useState } from "preact/hooks";
import { finish, startSelection } from "../../api/jobs";
import { getChecks } from "../../api/pools";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { TextField } from "../../components/fields";
import { Card, Figures } from "../../components/figures";
import { Arrival } from "../../components/notices";
import { allSaved } from "../../state/outbox";
import { annotator, releaseBatches } from "../../state/person";
import { goTo, linkTo } from "../../state/route";
import { useLoad } from "../../state/useLoad";
import { count, counted } from "../../wording/format";

const USUAL_CHECKS = 300;

export async function drawChecks(poolId: string, size: number): Promise<void> {
  await allSaved();
  await releaseBatches();
  // A colleague may just have drawn some, and one sample serves both.
  const { waiting } = await getChecks(poolId);
  if (waiting === 0) await finish(await startSelection(poolId, { purpose: "check", size, annotator: annotator.value }));
  goTo(poolId, "label", "checks");
}

export function CheckSample({ pool }: { pool: Pool }) {
  const loading = useLoad(() => allSaved().then(() => getChecks(pool.id)), [pool.version]);
  const checks = loading.value;
  const [size, setSize] = useState(String(Math.min(USUAL_CHECKS, Math.ceil(pool.counts.unlabeled / 4))));

  return (
    <Card title="1. Label a check sample">
      <p class="soft">
        Checks are drawn at random, and the model never learns from them, so they show how often it is wrong. Draw them
        once it is good. A skipped check counts as an error.
      </p>
      <Arrival of={loading} />
      {checks && checks.drawn > 0 && (
        <Figures
          of={{ Drawn: count(checks.drawn), Answered: count(checks.answered), Waiting: count(checks.waiting) }}
        />
      )}
      {checks && checks.waiting > 0 && (
        <a class="button primary" href={linkTo(pool.id, "label", "checks")}>
          Answer {counted(checks.waiting, "check")}
        </a>
      )}
      {checks?.waiting === 0 && pool.counts.unlabeled > 0 && (
        <ActionForm
          isRow
          submitLabel={checks.drawn > 0 ? "Draw more checks" : "Draw checks"}
          action={() => drawChecks(pool.id, Number(size))}
        >
          <TextField label="How many checks" type="number" required min={1} value={size} onChange={setSize} />
        </ActionForm>
      )}
    </Card>
  );
}
