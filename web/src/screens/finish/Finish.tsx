import { useState } from "preact/hooks";
import { latestJob, startCompletion } from "../../api/jobs";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Report } from "../../components/Report";
import { useJob } from "../../state/useJob";
import { CheckSample } from "./CheckSample";
import { Downloads } from "./Downloads";
import { Outcome } from "./Outcome";

const USUAL_ERROR_RATE = 0.05;

export function Finish({ pool }: { pool: Pool }) {
  const completion = useJob<"completion">(() => latestJob(pool.id, "completion"));
  const { finished } = completion;
  const [typedRate, setTypedRate] = useState<string | null>(null);
  const rate = typedRate ?? String(Number((100 * (finished?.result.max_error ?? USUAL_ERROR_RATE)).toFixed(4)));
  const complete = () => completion.start(() => startCompletion(pool.id, Number(rate) / 100));

  if (pool.counts.unlabeled === 0 && !finished) {
    return (
      <>
        <p class="notice good">Every text has an answer. The work is done.</p>
        <Downloads pool={pool} />
      </>
    );
  }
  return (
    <>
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
