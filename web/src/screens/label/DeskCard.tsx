import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Pool } from "../../api/types";
import { FullText } from "../../components/figures";
import { ClassPicker, KeyButton } from "../../labeling/ClassPicker";
import type { Desk } from "../../labeling/desk";
import { isDoubleTap } from "../../labeling/doubleTap";
import { useKeys } from "../../labeling/useKeys";
import { unsaved } from "../../state/outbox";
import { count, labelText } from "../../wording/format";

interface Props {
  pool: Pool;
  desk: Desk;
  whenEmpty: ComponentChildren;
}

export function DeskCard({ pool, desk, whenEmpty }: Props) {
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
      <div class="desk-head">
        <h2>{headingOf(pool, desk)}</h2>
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
            turn={desk.answeredCount.value}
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
          {question.formerText && !earlier && (
            <p class="notice former-text" dir="auto">
              Before the edit, it read: {question.formerText}
            </p>
          )}
        </>
      ) : (
        whenEmpty
      )}
    </section>
  );
}

function headingOf(pool: Pool, desk: Desk): string {
  const earlier = desk.revisited.value;
  const question = desk.shown.value;
  if (earlier) return `You answered: ${earlier.label ? labelText(earlier.label) : "Skip"}`;
  if (!question) return "Your texts";
  if (question.formerText) return "This text was edited";
  if (pool.target) return `Is this “${pool.target}”?`;
  return pool.multi_label ? "Which classes apply?" : "Which class is this?";
}
