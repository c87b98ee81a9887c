import { showNote } from "../state/toasts";

/** Nobody reads a text in this time. */
const DOUBLE_TAP_MS = 300;

let last = { gesture: "", at: 0 };

const gestureOf = (event: Event) => (event instanceof KeyboardEvent ? event.key : "tap");

export function noteGesture(event: Event): void {
  last = { gesture: gestureOf(event), at: event.timeStamp };
}

/** Whether this key or tap is the echo of the one before it, which would answer for a text that nobody has seen. */
export function isDoubleTap(event: Event): boolean {
  const isHeldDown = event instanceof KeyboardEvent && event.repeat;
  // Many press Enter after any choice, out of habit.
  const mayEcho = [last.gesture, "Enter"].includes(gestureOf(event));
  const isEcho = isHeldDown || (mayEcho && event.timeStamp - last.at < DOUBLE_TAP_MS);
  if (isEcho) showNote("That came right after your last answer, so it did not count.");
  else noteGesture(event);
  return isEcho;
}
