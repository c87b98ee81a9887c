import { latestJob } from "../../api/jobs";
import { countCompleted, getChecks } from "../../api/pools";
import type { Pool, Schemas } from "../../api/types";
import { Card } from "../../components/figures";
import { linkTo } from "../../state/route";
import { useLoad } from "../../state/useLoad";
import { counted } from "../../wording/format";

type Step = [advice: string, link: string, tab: string];

const BY_ADVICE: Record<Schemas["Round"]["advice"], Step> = {
  too_early: ["Keep labeling. It is too early to say how good the model is.", "Label", "label"],
  unknown: ["Keep labeling. It is not yet clear whether the model still gains.", "Label", "label"],
  keep_labeling: ["Keep labeling. The model still gains from each batch.", "Label", "label"],
  consider_stopping: ["More labels hardly change the model. Let it label the rest.", "Finish", "finish"],
};

async function nextStep(pool: Pool, round?: Schemas["Round"]): Promise<Step> {
  if (pool.disputed)
    return [`People disagree on ${counted(pool.disputed, "text")}. Settle that first.`, "Review", "review"];
  if (pool.counts.unlabeled === 0) return ["Every text has an answer. The work is done.", "Download", "finish"];

  const [checks, completion] = await Promise.all([getChecks(pool.id), latestJob(pool.id, "completion")]);
  if (checks.waiting > 0)
    return [
      `${counted(checks.waiting, "check waits", "checks wait")} for an answer.`,
      "Answer the checks",
      "label/checks",
    ];
  if (completion?.status === "succeeded" && (await countCompleted(pool.id, completion.id)).open === 0)
    return ["Nothing is open. The work is done.", "Download", "finish"];
  if (completion || checks.answered > 0) return ["This pool is being finished. See what is left.", "Finish", "finish"];
  return BY_ADVICE[round?.advice ?? "too_early"];
}

export function NextStep({ pool, round }: { pool: Pool; round: Schemas["Round"] | undefined }) {
  const step = useLoad(() => nextStep(pool, round), [pool.version, round]);
  const [advice, link, tab] = step.value ?? BY_ADVICE[round?.advice ?? "too_early"];
  return (
    <Card title="What to do next">
      <div class="row spread" aria-busy={!step.isCurrent}>
        <p>{advice}</p>
        <a class="button primary" href={linkTo(pool.id, tab)}>
          {link}
        </a>
      </div>
    </Card>
  );
}
