import { useState } from "preact/hooks";
import { latestJob, startCompletion } from "../../api/jobs";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Report } from "../../components/Report";
import { useJob } from "../../state/useJob";
import { NextStep, useProgress } from "../progress/NextStep";
import { CheckSample } from "./CheckSample";
import { Downloads } from "./Downloads";
import { Outcome } from "./Outcome";

const USUAL_ERROR_RATE = 0.05;

export function Finish({ pool }: { pool: Pool }) {
  const loading = useProgress(pool);
  const progress = loading.value;
  const hasLabels = progress?.done || progress?.completion;
  return (
    <>
      <NextStep pool={pool} loading={loading} />
      {hasLabels && <Downloads pool={pool} completionId={progress.completion ?? undefined} />}
      {!hasLabels && (progress || loading.isCurrent) && <ByHand pool={pool} />}
    </>
  );
}

/** The loop's steps, for someone who wants to choose the sample and the error rate. */
function ByHand({ pool }: { pool: Pool }) {
  const completion = useJob<"completion">(() => latestJob(pool.id, "completion"));
  const { finished } = completion;
  const [typedRate, setTypedRate] = useState<string | null>(null);
  const rate = typedRate ?? String(Number((100 * (finished?.result.max_error ?? USUAL_ERROR_RATE)).toFixed(4)));
  const complete = () => completion.start(() => startCompletion(pool.id, Number(rate) / 100));

  return (
    <>
      <p class="soft">Or take the steps yourself, with a sample size and an error rate of your own.</p>
      <CheckSample pool={pool} />
      <Card title="2. Let the model label the rest">
        <p class="soft">
          The model labels the texts that it is surest of, as far as the checks show that the whole pool stays within
          your error rate. The others stay open for people.
        </p>
        <ActionForm isRow submitLabel="Label the rest" isBlocked={completion.isBusy} action={complete}>
          <TextField
            label="Most errors, in percent"
            type="number"
            required
            min={0.01}
            max={50}
            step="any"
            value={rate}
            onChange={setTypedRate}
          />
        </ActionForm>
        <JobProgress of={completion} />
      </Card>
      {finished && <Outcome key={finished.id} pool={pool} completion={finished} />}
      <Downloads pool={pool} completionId={finished?.id} />
      {finished && (
        <Card title="Report">
          <Report key={finished.id} jobId={finished.id} title="Completion report" />
        </Card>
      )}
    </>
  );
}
