// The address says which screen is open: #POOL/TAB/DETAILS…

import { signal } from "@preact/signals";
import { mayLeave } from "./unsavedWork";

function parse() {
  const [poolId = "", tab = "", ...details] = location.hash.slice(1).split("/");
  return { poolId, tab, details };
}

export const route = signal(parse());

function arrive(): void {
  route.value = parse();
  scrollTo(0, 0);
}

addEventListener("hashchange", ({ oldURL }) => {
  if (mayLeave()) arrive();
  else history.pushState(null, "", oldURL);
});

export const linkTo = (...parts: string[]) => `#${parts.join("/")}`;

/** For when the screen's work is saved, so unlike a link it asks nothing. */
export function goTo(...parts: string[]): void {
  history.pushState(null, "", linkTo(...parts));
  arrive();
}

/** The same, but Back does not return to the address that is left. */
export function redirectTo(...parts: string[]): void {
  history.replaceState(null, "", linkTo(...parts));
  arrive();
}
