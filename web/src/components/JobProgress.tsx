import { cancelJob, type JobKind } from "../api/jobs";
import type { JobState } from "../state/useJob";
import { capitalized, timeLeft } from "../wording/format";
import { Button } from "./actions";
import { Failure } from "./notices";

export function JobProgress({ of: { running, error } }: { of: JobState<JobKind> }) {
  if (!running) return <Failure error={error} />;
  const stage = running.status === "queued" ? "Waiting for a worker" : capitalized(running.progress.stage);
  return (
    <div class="row">
      <progress aria-label="Progress" value={running.progress.fraction} />
      <span class="soft">{stage.replaceAll("_", " ")}…</span>
      {running.progress.seconds_left != null && <span>{timeLeft(running.progress.seconds_left)}</span>}
      <Button look="quiet" action={() => cancelJob(running.id)}>
        Cancel
      </Button>
    </div>
  );
}
