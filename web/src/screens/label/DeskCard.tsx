import { useLayoutEffect, useRef } from "preact/hooks";
import type { Pool } from "../../api/types";
import { Button } from "../../components/actions";
import { FullText } from "../../components/figures";
import { Failure } from "../../components/notices";
import { ClassPicker, KeyButton } from "../../labeling/ClassPicker";
import type { Desk } from "../../labeling/desk";
import { isDoubleTap } from "../../labeling/doubleTap";
import { useKeys } from "../../labeling/useKeys";
import { unsaved } from "../../state/outbox";
import { linkTo } from "../../state/route";
import { count, labelText } from "../../wording/format";
import type { Task } from "./tasks";

interface Props {
  pool: Pool;
  desk: Desk;
  task: Task;
}

export function DeskCard({ pool, desk, task }: Props) {
  const card = useRef<HTMLElement>(null);
  const question = desk.shown.value;
  const earlier = desk.revisited.value;
  const skip = (event: Event) => isDoubleTap(event) || desk.answer(null);

  // Enter would otherwise follow the link that led here.
  useLayoutEffect(() => card.current?.focus({ preventScroll: true }), []);

  // On a phone, the classes can be so far down that the next text would be above the screen.
  useLayoutEffect(() => {
    const text = card.current?.querySelector(".full-text");
    if (text && text.getBoundingClientRect().top < 0) text.scrollIntoView();
  }, [question?.id]);

  useKeys(card, (event) => {
    const movesCaret = event.target instanceof HTMLInputElement && event.target.matches(":not(:placeholder-shown)");
    if (movesCaret) return;
    if (event.key === "ArrowLeft") desk.step(1);
    if (event.key === "ArrowRight" && event.shiftKey) skip(event);
    if (event.key === "ArrowRight" && !event.shiftKey) desk.step(-1);
  });

  return (
    <section ref={card} class={earlier ? "card stack revisiting" : "card stack"} tabIndex={-1} aria-label="Labeling">
      <div class="row spread">
        <h2>{earlier ? `You answered: ${earlier.label ? labelText(earlier.label) : "Skip"}` : task.title}</h2>
        <span class="soft">
          {count(desk.answeredCount.value)} answered · {unsaved.value.length > 0 ? "saving…" : "all saved"}
        </span>
      </div>
      {question ? (
        <>
          <div aria-live="polite">
            <FullText key={question.id} text={question.text} />
          </div>
          <ClassPicker
            pool={pool}
            itemId={question.id}
            current={earlier?.label}
            guess={earlier ? null : question.guess}
            confidence={question.confidence}
            onPick={(label) => desk.answer(label)}
          />
          <div class="row spread">
            <KeyButton keys="←" onClick={() => desk.step(1)}>
              Earlier
            </KeyButton>
            {earlier && <KeyButton onClick={() => desk.revisit(null)}>Keep it and go on</KeyButton>}
            <KeyButton keys="Shift →" onClick={skip}>
              Skip
            </KeyButton>
          </div>
        </>
      ) : (
        <EmptyDesk pool={pool} desk={desk} task={task} />
      )}
    </section>
  );
}

function EmptyDesk({ pool, desk, task }: Props) {
  const [nextPath, nextWords] = task.nextTab;
  if (desk.error.value) return <Failure error={desk.error.value} retry={() => desk.refill()} />;
  return (
    <div class="empty-desk" role="status">
      {desk.isDone.value ? (
        <>
          <h3>This work is done</h3>
          <p>{task.whenDone}</p>
          <a class="button primary" href={linkTo(pool.id, nextPath)}>
            {nextWords}
          </a>
          <Button look="quiet" action={() => desk.refill()}>
            Look again
          </Button>
        </>
      ) : (
        <>
          <progress aria-label="Picking" />
          <p class="soft">{unsaved.value.length > 0 ? "Saving your answers first…" : "Picking the next texts…"}</p>
        </>
      )}
    </div>
  );
}
