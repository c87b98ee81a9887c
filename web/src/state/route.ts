// The address says which screen is open: #POOL/TAB/DETAILS…

import { signal } from "@preact/signals";

function parse() {
  const [poolId = "", tab = "", ...details] = location.hash.slice(1).split("/");
  return { poolId, tab, details };
}

export const route = signal(parse());

addEventListener("hashchange", () => {
  route.value = parse();
  scrollTo(0, 0);
});

export const linkTo = (...parts: string[]) => `#${parts.join("/")}`;

export function goTo(...parts: string[]): void {
  location.hash = linkTo(...parts);
}
