import { cancelJob, isUnderWay } from "../../api/jobs";
import type { LlmRun } from "../../api/llm";
import { Button } from "../../components/actions";
import { Warnings } from "../../components/notices";
import { counted } from "../../wording/format";
import { messageOf } from "../../wording/messages";
import { expense, limitOf } from "./spending";

export function LlmSpending({ run }: { run: LlmRun }) {
  const { result, error } = run;
  const limit = result && limitOf(result);
  return (
    <>
      {limit && <progress class="spending" aria-label="Share of the limit that is spent" value={limit.spent} />}
      <div class="row spread">
        <p>
          <strong>{stateOf(run)}</strong>{" "}
          {result && `${counted(result.suggested, "text")} got a suggestion, for ${expense(result)}. `}
          {limit && `The limit is ${limit.words}. `}
          {result && result.left > 0 && `${counted(result.left, "text is", "texts are")} left.`}
        </p>
        {isUnderWay(run) && <Button action={() => cancelJob(run.id)}>Stop</Button>}
      </div>
      {error && <p class="notice error">{messageOf(error)}</p>}
      <Warnings of={result?.warnings ?? []} />
    </>
  );
}

function stateOf(run: LlmRun): string {
  if (isUnderWay(run)) return "Asking…";
  if (run.status === "failed") return "The last run failed.";
  if (run.status === "cancelled") return "The last run was stopped.";
  return run.result?.left
    ? "The last run ended, because one more text might have passed its limit."
    : "The last run is complete.";
}
