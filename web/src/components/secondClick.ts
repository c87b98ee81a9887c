// The second half of a double click must not press what the first half has just opened under the pointer.

/** Longer than the usual setting of a double click, because a slow page delays the second one. */
const DOUBLE_CLICK_MS = 700;
/** A finger does not hit the same spot twice. */
const SAME_SPOT_PIXELS = 30;

export type Click = Pick<MouseEvent, "clientX" | "clientY" | "timeStamp" | "detail">;

export function isSecondClick(first: Click | undefined, second: Click): boolean {
  // A button that is pressed with a key reports no clicks.
  if (!first || first.detail === 0 || second.detail === 0) return false;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return distance < SAME_SPOT_PIXELS && second.timeStamp - first.timeStamp < DOUBLE_CLICK_MS;
}

/** Drop each second click that lands in another dialog than the first, or in none after one. */
export function guardDialogsFromDoubleClicks(): void {
  let last: { click: Click; dialog: Element | null } | undefined;

  function inspect(click: MouseEvent) {
    const dialog = (click.target as Element).closest("dialog");
    if (dialog !== last?.dialog && isSecondClick(last?.click, click)) {
      click.preventDefault();
      click.stopPropagation();
    } else {
      last = { click, dialog };
    }
  }

  addEventListener("click", inspect, { capture: true });
}
