import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Hear the keys that are meant for `area`: none that go to another control or dialog, or to the browser. */
export function useKeys(area: RefObject<HTMLElement>, onKey: (event: KeyboardEvent) => void): void {
  // A layout effect, because the next key can come before the next paint.
  useLayoutEffect(() => {
    function listen(event: KeyboardEvent) {
      const target = event.target as HTMLElement;
      // A menu keeps the focus after a choice, and a class's name must not go on choosing in it.
      const worksMenu = target.matches("select") && !/^\S$/u.test(event.key);
      const isTypedElsewhere = worksMenu || target.matches("input:not([data-class-filter], [type=checkbox]), textarea");
      const topDialog = [...document.querySelectorAll("dialog[open]")].at(-1) ?? null;
      const isCovered = topDialog !== area.current?.closest("dialog");
      const pressesControl =
        ["Enter", " "].includes(event.key) && target.matches("a, button, summary, [type=checkbox]");
      const isForBrowser = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
      if (isTypedElsewhere || isCovered || pressesControl || isForBrowser) return;
      if (target.matches("select")) target.blur();
      onKey(event);
    }
    document.addEventListener("keydown", listen);
    return () => document.removeEventListener("keydown", listen);
  });
}
