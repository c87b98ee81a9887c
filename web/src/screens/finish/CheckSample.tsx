import { useState } from "preact/hooks";
import { finish, releaseJob, startSelection } from "../../api/jobs";
import { getChecks } from "../../api/pools";
import type { Pool } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { TextField } from "../../components/fields";
import { Card, Figures } from "../../components/figures";
import { LoadStatus } from "../../components/notices";
import { allSaved } from "../../state/outbox";
import { annotator, releaseBatches } from "../../state/person";
import { goTo, linkTo } from "../../state/route";
import { showWarning, showWarnings } from "../../state/toasts";
import { useLoad } from "../../state/useLoad";
import { count, counted } from "../../wording/format";

const USUAL_CHECKS = 300;
const MOST_LISTED = 10_000;

async function drawChecks(poolId: string, size: number): Promise<void> {
  await allSaved();
  await releaseBatches(poolId);
  // A colleague may just have drawn some, and one sample serves both.
  const { waiting } = await getChecks(poolId);
  if (waiting === 0) {
    const draw = await startSelection(poolId, { purpose: "check", size, annotator: annotator.value });
    const { result } = await finish<"selection">(draw);
    showWarnings(result.warnings);
    if (result.ids.length === 0) return;
  }
  goTo(poolId, "label", "checks");
}

async function giveChecksBack(poolId: string): Promise<void> {
  const { items } = await getChecks(poolId, MOST_LISTED);
  for (const jobId of new Set(items.map((check) => check.job_id))) await releaseJob(jobId);
  showWarning("Checks up to the last one answered stay, and the next one too, so that the sample stays fair.");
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
      <LoadStatus of={loading} />
      {checks && checks.drawn > 0 && (
        <Figures
          of={{ Drawn: count(checks.drawn), Answered: count(checks.answered), Waiting: count(checks.waiting) }}
        />
      )}
      {checks && checks.waiting > 0 && (
        <div class="row">
          <a class="button primary" href={linkTo(pool.id, "label", "checks")}>
            Answer {counted(checks.waiting, "check")}
          </a>
          {checks.waiting > 1 && (
            <Button look="quiet" action={() => giveChecksBack(pool.id).then(loading.reload)}>
              Give the rest back
            </Button>
          )}
        </div>
      )}
      {checks?.waiting === 0 && pool.counts.unlabeled > 0 && (
        <ActionForm
          isRow
          submitLabel={checks.drawn > 0 ? "Draw more checks" : "Draw checks"}
          action={() => drawChecks(pool.id, Number(size))}
        >
          <TextField
            label="How many checks"
            type="number"
            required
            min={1}
            max={pool.counts.unlabeled}
            value={size}
            onChange={setSize}
          />
        </ActionForm>
      )}
    </Card>
  );
}
