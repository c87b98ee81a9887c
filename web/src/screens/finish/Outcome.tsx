import type { Finished } from "../../api/jobs";
import { countCompleted } from "../../api/pools";
import type { Pool } from "../../api/types";
import { Card, Figures } from "../../components/figures";
import { Failure, Warnings } from "../../components/notices";
import { allSaved } from "../../state/outbox";
import { linkTo } from "../../state/route";
import { useLoad } from "../../state/useLoad";
import { count, counted, moment, percent } from "../../wording/format";

const SOURCES = ["human", "model", "open"] as const;

interface Props {
  pool: Pool;
  completion: Finished<"completion">;
}

export function Outcome({ pool, completion: { id, result, created_at, pool_version } }: Props) {
  const now = useLoad(() => allSaved().then(() => countCompleted(pool.id, id)), [pool.version]);
  const counts = now.value ?? result.counts;
  const leftOutCount = pool.counts.unlabeled - counts.model - counts.open;
  const hasChanged = pool.version > pool_version;

  return (
    <Card title="3. Work through what is open">
      <Figures
        of={{ "By people": count(counts.human), "By the model": count(counts.model), Open: count(counts.open) }}
      />
      <div class="bar sources">
        {SOURCES.map((source) => (
          <span key={source} class={source} style={{ flexGrow: counts[source] }} />
        ))}
      </div>
      <Failure error={now.error} retry={now.reload} />
      <p>
        On {moment(created_at)}, you allowed {percent(result.max_error, 2)} errors.{" "}
        {result.counts.model === 0 && "The checks do not show that the model stays within that, so it labeled nothing."}
        {result.counts.model > 0 &&
          now.value &&
          `With ${percent(result.confidence)} confidence, the model’s wrong labels are at most ${percent(now.value.error_bound, 2)} of the pool as it is now.`}
      </p>
      {counts.open > 0 && <Warnings of={result.warnings} except={hasChanged ? ["checks_unanswered"] : []} />}
      {now.isCurrent && leftOutCount > 0 && (
        <p class="notice">
          {counted(leftOutCount, "text is", "texts are")} skipped or blank, and will have no label.{" "}
          <a href={linkTo(pool.id, "browse", "skipped")}>See the skipped ones.</a>
        </p>
      )}
      {counts.open === 0 && <p>These steps leave nothing open, and the download has their labels.</p>}
      {counts.open > 0 && hasChanged && <p>The pool has changed since. Press “Label the rest” to take that in.</p>}
      {counts.open > 0 && (
        <div class="row">
          <a class="button" href={linkTo(pool.id, "label", "open", id)}>
            Label {counted(counts.open, "open text")}
          </a>
        </div>
      )}
    </Card>
  );
}
