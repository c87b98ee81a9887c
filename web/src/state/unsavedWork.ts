// What was typed or ticked and not yet saved. Nothing throws it away without asking.

import { createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";

/** The dialog that holds the work, or null on the page itself. */
export const EnclosingDialog = createContext<string | null>(null);

const unsavedWork = new Set<{ place: string | null }>();

/** While `isDirty`, the person is asked before a link leaves the screen, or the dialog or the tab is closed. */
export function useUnsavedWork(isDirty: boolean): void {
  const place = useContext(EnclosingDialog);
  useLayoutEffect(() => {
    if (!isDirty) return;
    const work = { place };
    unsavedWork.add(work);
    return () => unsavedWork.delete(work);
  }, [isDirty]);
}

const agreesToDiscard = () => confirm("What you typed or ticked here is not saved. Throw it away?");

/** Asks, if there is work to lose in this dialog or, without one, anywhere. */
export function mayLeave(dialog?: string): boolean {
  const hasWork = [...unsavedWork].some(({ place }) => dialog === undefined || place === dialog);
  return !hasWork || agreesToDiscard();
}

addEventListener("beforeunload", (event) => {
  if (unsavedWork.size > 0) event.preventDefault();
});
