import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import type { Pool } from "../../api/types";
import { Desk } from "../../labeling/desk";
import { isEnd } from "../../labeling/questions";
import { PoolSupply } from "../../labeling/supply";
import { myName } from "../../state/me";
import { progress } from "../../state/progress";
import { useWhileInView } from "../../state/useWhileInView";
import { isGoalMet } from "../../wording/standing";

/** A colleague's batch can end with no change to the pool. The loop also takes whoever asks to be at work. */
const ASK_AGAIN_MS = 10_000;

/** A desk that is open while the screen is, and follows the pool. */
export function useDesk(pool: Pool) {
  const supply = useMemo(() => new PoolSupply(pool.id, myName()), []);
  const desk = useMemo(() => new Desk(pool.id, myName(), supply), []);
  supply.target = pool.target ?? null;
  const halt = desk.halt.value;
  const hasEnded = halt !== null && isEnd(halt);
  const isWaiting = halt !== null && !hasEnded;
  const isStuck = desk.queue.value.length === 0 && desk.error.value !== null;
  const hasMetGoal = progress.value !== undefined && isGoalMet(progress.value);

  useLayoutEffect(() => {
    const close = desk.open();
    const giveBack = () => supply.giveBack();
    // The browser's Back can bring the page back as it was, after its batch has gone to others.
    const takeAgain = (event: PageTransitionEvent) => event.persisted && desk.reconsider();
    addEventListener("pagehide", giveBack);
    addEventListener("pageshow", takeAgain);
    return () => {
      removeEventListener("pageshow", takeAgain);
      removeEventListener("pagehide", giveBack);
      close();
    };
  }, []);

  useEffect(() => void desk.recallEarlierAnswers(), [JSON.stringify(pool.classes)]);
  useChange(pool.target, () => desk.reconsider());
  useChange(pool.revision, () => isWaiting && desk.reconsider());
  // Not at every revision: a search that has ended gives each batch back, which would make the next revision.
  useChange(progress.value, () => hasEnded && !hasMetGoal && desk.reconsider());
  // Every further answer costs something, so the rest of a batch is not read once the goal is met.
  useChange(hasMetGoal, () => hasMetGoal && desk.queue.peek().length > 0 && desk.reconsider());

  useWhileInView(() => (isWaiting || isStuck) && desk.reconsider(), ASK_AGAIN_MS);

  function readOn() {
    supply.readsOn = true;
    return desk.reconsider();
  }

  return { desk, readOn };
}

/** Like an effect, but not at the first render. */
function useChange(value: unknown, react: () => unknown): void {
  const last = useMemo(() => ({ value }), []);
  useEffect(() => {
    if (last.value !== value) react();
    last.value = value;
  }, [value]);
}
