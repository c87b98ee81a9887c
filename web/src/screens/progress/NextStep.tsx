// The service's one account of how the pool stands, with which Progress and Finish both begin.

import { getProgress } from "../../api/pools";
import type { Pool, PoolProgress } from "../../api/types";
import { Card, Figures } from "../../components/figures";
import { LoadStatus, Warnings } from "../../components/notices";
import { allSaved } from "../../state/outbox";
import { linkTo, route } from "../../state/route";
import { type Loaded, useLoad } from "../../state/useLoad";
import { count, percent } from "../../wording/format";

const LINKS: Record<PoolProgress["stage"], [words: string, path: string]> = {
  teach: ["Teach the model", "label/finish"],
  check: ["Label the sample", "label/finish"],
  close: ["Label the last texts", "label/finish"],
  done: ["Download", "finish"],
};

export const useProgress = (pool: Pool) => useLoad(() => allSaved().then(() => getProgress(pool.id)), [pool.version]);

function figuresOf({ done, counts, answers, answers_left: left, error_bound }: PoolProgress): Record<string, string> {
  if (done) {
    return {
      "By people": count(counts.human),
      "By the model": count(counts.model),
      "Model errors, at most": percent(error_bound, 1),
    };
  }
  const forecast = { "Answers given": count(answers), "Answers left": count(left.estimate) };
  return left.low === left.high ? forecast : { ...forecast, Probably: `${count(left.low)} to ${count(left.high)}` };
}

export function NextStep({ pool, loading }: { pool: Pool; loading: Loaded<PoolProgress> }) {
  const progress = loading.value;
  if (!progress) return <LoadStatus of={loading} />;

  const [words, path] = LINKS[progress.stage];
  return (
    <Card title="What to do next">
      <LoadStatus of={loading} />
      <div class="row spread" aria-busy={!loading.isCurrent}>
        <p>{progress.detail}</p>
        {path !== route.value.tab && (
          <a class="button primary" href={linkTo(pool.id, path)}>
            {words}
          </a>
        )}
      </div>
      <Figures of={figuresOf(progress)} />
      <Warnings of={progress.warnings} />
    </Card>
  );
}
