import type { Finished } from "../../api/jobs";
import { countCompleted } from "../../api/pools";
import type { CompletionResult, Pool, Schemas } from "../../api/types";
import { Button } from "../../components/actions";
import { Card, Figures } from "../../components/figures";
import { Failure, Warnings } from "../../components/notices";
import { allSaved } from "../../state/outbox";
import { linkTo } from "../../state/route";
import { useLoad } from "../../state/useLoad";
import { count, counted, moment, percent } from "../../wording/format";
import { drawChecks } from "./CheckSample";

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
        {result.counts.model > 0
          ? `With ${percent(result.confidence)} confidence, the model’s wrong labels are at most ${percent(result.error_bound, 2)} of the pool.`
          : "The checks do not show that the model stays within that, so it labeled nothing."}
      </p>
      {counts.open > 0 && <Warnings of={result.warnings} except={hasChanged ? ["checks_unanswered"] : []} />}
      {now.isCurrent && leftOutCount > 0 && (
        <p class="notice">
          {counted(leftOutCount, "text is", "texts are")} skipped or blank, and will have no label.{" "}
          <a href={linkTo(pool.id, "browse", "skipped")}>See the skipped ones.</a>
        </p>
      )}
      {counts.open === 0 && <p class="notice good">Nothing is open. The work is done.</p>}
      {counts.open > 0 && hasChanged && <p>The pool has changed since. Press “Label the rest” to take that in.</p>}
      {counts.open > 0 && <Ways pool={pool} jobId={id} advice={result.advice} counts={counts} isOld={hasChanged} />}
    </Card>
  );
}

interface WaysProps {
  pool: Pool;
  jobId: string;
  advice: CompletionResult["advice"];
  counts: Schemas["SourceCounts"];
  /** The advice may have been followed already. */
  isOld: boolean;
}

function Ways({ pool, jobId, advice, counts, isOld }: WaysProps) {
  const { labels, labels_to_finish, checks_needed } = advice;
  const action = isOld ? null : advice.action;
  const openItems = linkTo(pool.id, "label", "open", jobId);
  const again = `then press “Label the rest” again. Finishing that way takes about ${counted(labels_to_finish, "more label")}.`;
  const isOpenCheapest = action === "label_open" || action === "done";

  return (
    <>
      {action === "answer_checks" && <p>The cheapest way: answer the checks that wait, {again}</p>}
      {action === "more_checks" && (
        <p>
          The cheapest way: label {counted(labels, "more check")}, {again}
        </p>
      )}
      {action === "more_training" && (
        <p>
          The cheapest way: teach the model with {counted(labels, "more label")},{" "}
          {checks_needed > 0 && `label ${counted(checks_needed, "check")}, `}
          {again}
        </p>
      )}
      <div class="row">
        {action === "answer_checks" && (
          <a class="button primary" href={linkTo(pool.id, "label", "checks")}>
            Answer the checks
          </a>
        )}
        {action === "more_checks" && (
          <Button look="primary" action={() => drawChecks(pool.id, labels)}>
            Draw {counted(labels, "check")}
          </Button>
        )}
        {action === "more_training" && (
          <a class="button primary" href={checks_needed > 0 ? linkTo(pool.id, "label") : openItems}>
            Teach the model
          </a>
        )}
        <a class={isOpenCheapest ? "button primary" : "button"} href={openItems}>
          Label {counted(counts.open, "open text")}
        </a>
      </div>
    </>
  );
}
