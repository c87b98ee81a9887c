import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Hear the keys that are meant for `area`: none that go to another control or dialog, or to the browser. */
export function useKeys(area: RefObject<HTMLElement>, onKey: (event: KeyboardEvent) => void): void {
  // A layout effect, because the next key can come before the next paint.
  useLayoutEffect(() => {
    function listen(event: KeyboardEvent) {
      const target = event.target as HTMLElement;
      const isTypedElsewhere = target.matches("input:not([data-class-filter], [type=checkbox]), textarea, select");
      const topDialog = [...document.querySelectorAll("dialog[open]")].at(-1) ?? null;
      const isCovered = topDialog !== area.current?.closest("dialog");
      const pressesControl =
        ["Enter", " "].includes(event.key) && target.matches("a, button, summary, [type=checkbox]");
      const isForBrowser = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
      if (!(isTypedElsewhere || isCovered || pressesControl || isForBrowser)) onKey(event);
    }
    document.addEventListener("keydown", listen);
    return () => document.removeEventListener("keydown", listen);
  });
}
