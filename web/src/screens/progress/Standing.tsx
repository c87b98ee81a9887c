import { Card, Figures } from "../../components/figures";
import { can } from "../../state/me";
import { linkTo } from "../../state/route";
import { count, counted, percent } from "../../wording/format";
import { labelsAtHand, workLeft } from "../../wording/standing";
import { Goal } from "./Goal";
import { nextStepOf } from "./nextStep";
import { guaranteeSentence, guaranteeTerms, likelyRange, type PoolStatus, textCount } from "./status";

/** Rounding must not show the whole while the pool is not done. */
const ALMOST_ALL = 0.99;

export function Standing(status: PoolStatus) {
  return (
    <Card title="How it stands">
      {status.progress.done ? <Finished {...status} /> : <UnderWay {...status} />}
      <Goal pool={status.pool} />
    </Card>
  );
}

function UnderWay({ pool, progress }: PoolStatus) {
  const { answers, answers_left: left } = progress;
  const { now, link } = nextStepOf(progress);
  const shareDone = Math.min(workLeft(progress)?.shareDone ?? 1, ALMOST_ALL);
  const isExact = left.low === left.high;
  const figures = {
    [progress.completion ? "New work done" : "Work done"]: percent(shareDone),
    ...(labelsAtHand(progress) > answers && { "Labeled already": count(labelsAtHand(progress)) }),
    "Answers given": count(answers),
    "Answers left": isExact ? count(left.estimate) : `about ${count(left.estimate)}`,
  };
  return (
    <>
      <Figures of={figures} />
      <div class="bar share">
        <span style={{ width: percent(shareDone, 1) }} />
      </div>
      <p>
        {now}
        {!isExact && ` It will probably take ${likelyRange(left, count)} more answers.`}
      </p>
      {link && (
        <a class="button primary" href={linkTo(pool.id, "label")}>
          {link}
        </a>
      )}
    </>
  );
}

function Finished({ pool, progress }: PoolStatus) {
  const { counts, error_bound, guarantee, warnings } = progress;
  const leftOut = pool.counts.items - textCount(counts);
  const isCutShort = warnings.some(({ code }) => code === "budget_spent");
  if (textCount(counts) === 0) {
    return <p>This pool has no text to label. {can("lead") && <a href={linkTo(pool.id, "settings")}>Add texts</a>}</p>;
  }
  return (
    <>
      <p class={isCutShort ? "verdict notice" : "verdict notice good"}>
        <strong>{isCutShort ? "The budget ran out before the work was done." : "The pool is done."}</strong>{" "}
        {guaranteeSentence(counts, error_bound ?? 0, guarantee?.confidence ?? 1)}
        {isCutShort && " To go on, the goal must allow more answers."}
      </p>
      <Figures of={{ "Labeled by people": count(counts.human), "Labeled by the model": count(counts.model) }} />
      {guarantee && <p class="soft">{guaranteeTerms(guarantee)}</p>}
      {leftOut > 0 && (
        <p>
          {counted(leftOut, "text is", "texts are")} skipped or blank, and got no label.{" "}
          {can("review") && <a href={linkTo(pool.id, "browse", "skipped")}>See the skipped ones</a>}
        </p>
      )}
    </>
  );
}
