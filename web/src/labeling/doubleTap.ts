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
  const isEcho = isHeldDown || (gestureOf(event) === last.gesture && event.timeStamp - last.at < DOUBLE_TAP_MS);
  if (isEcho) showNote("That came twice in a row, so it counted once.");
  else noteGesture(event);
  return isEcho;
}
