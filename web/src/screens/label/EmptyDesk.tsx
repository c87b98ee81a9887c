import type { Pool } from "../../api/types";
import { Button } from "../../components/actions";
import { Failure } from "../../components/notices";
import type { Desk } from "../../labeling/desk";
import { type Halt, isEnd } from "../../labeling/questions";
import { can } from "../../state/me";
import { unsaved } from "../../state/outbox";
import { progress } from "../../state/progress";
import { linkTo } from "../../state/route";

const GOES_ON = "If there is more for you, it appears here by itself.";

const WORDS: Record<Halt, [heading: string, sentence: string]> = {
  done: ["This work is done", "No more answers are needed."],
  found: ["This work is done", "The search has met its goal, so the rest can stay unread."],
  held: ["Waiting for colleagues", `The texts that are needed next are open on other screens. ${GOES_ON}`],
  second_look: ["Waiting for a second look", `Some texts need a person who has not read them yet. ${GOES_ON}`],
  ties: ["Some answers are tied", "A reviewer, or someone who has not read those texts, must settle them."],
  waiting: ["Nothing for you right now", `The pool is not done yet. ${GOES_ON}`],
};

interface Props {
  pool: Pool;
  desk: Desk;
  readOn: () => unknown;
}

export function EmptyDesk({ pool, desk, readOn }: Props) {
  const halt = desk.halt.value;
  if (desk.error.value) return <Failure error={desk.error.value} retry={() => desk.reconsider()} />;
  if (halt === null) {
    return (
      <div class="empty-desk" role="status">
        <progress aria-label="Picking" />
        <p class="soft">{unsaved.value.length > 0 ? "Saving your answers first…" : "Picking the next texts…"}</p>
      </div>
    );
  }

  const hasTexts = pool.counts.items > 0;
  const [heading, sentence] = hasTexts ? WORDS[halt] : ["This pool has no texts yet", GOES_ON];
  const nextStep = hasTexts ? nextStepAfter(halt) : can("lead") && { tab: "settings", words: "Add texts" };
  return (
    <div class="empty-desk" role="status">
      <h3>{heading}</h3>
      <p>{sentence}</p>
      {nextStep && (
        <a class="button primary" href={linkTo(pool.id, nextStep.tab)}>
          {nextStep.words}
        </a>
      )}
      {halt === "found" && can("lead") && pool.counts.unlabeled > 0 && (
        <Button look="quiet" action={readOn}>
          Read on anyway
        </Button>
      )}
      {halt === "held" && can("lead") && <a href={linkTo(pool.id, "team")}>Has someone left? Free their texts.</a>}
    </div>
  );
}

function nextStepAfter(halt: Halt) {
  if (isEnd(halt)) return { tab: "progress", words: can("lead") ? "See the result and download it" : "See the result" };
  // Whatever else is awaited, a reviewer can use the time.
  const hasTies = halt === "ties" || Boolean(progress.value?.ties);
  return hasTies && can("review") ? { tab: "review", words: "Settle the tied answers" } : null;
}
