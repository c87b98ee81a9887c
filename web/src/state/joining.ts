// An invitation is a link to #join/KEY. Whoever opens it is that member, in this tab.

import { batch, effect, signal } from "@preact/signals";
import { enterKey, isLockedOut, isMembersKey, MEMBERS_KEY_PREFIX } from "../api/client";
import { batchesAreBack } from "../labeling/turns";
import { unsaved } from "./outbox";
import { redirectTo, route } from "./route";

/** No screen is drawn meanwhile, so nothing is asked for under the wrong name. */
export const isChangingPerson = signal(false);

export function watchForInvitations(): void {
  route.subscribe(({ poolId, tab: key }) => {
    if (poolId !== "join") return;
    batch(() => {
      void becomeHolderOf(keyOfLink(key));
      redirectTo(""); // The key leaves the address bar, from which people copy links.
    });
  });
}

/** Mail and chat programs take the end of a sentence into a link. What is no key at all must not open the app either. */
export function keyOfLink(written: string): string {
  const [key = ""] = /^[\w-]*/.exec(written) ?? [];
  return isMembersKey(key) ? key : MEMBERS_KEY_PREFIX;
}

/** What the earlier person has answered and holds is settled first, while their key is still in use. */
export async function becomeHolderOf(key: string | null): Promise<void> {
  isChangingPerson.value = true;
  await until(() => unsaved.value.length === 0 || isLockedOut.value);
  if (!isLockedOut.peek()) await batchesAreBack();
  batch(() => {
    enterKey(key);
    isChangingPerson.value = false;
  });
}

async function until(isSo: () => boolean): Promise<void> {
  let stopWatching = () => {};
  await new Promise<void>((resolve) => {
    stopWatching = effect(() => {
      if (isSo()) resolve();
    });
  });
  stopWatching();
}
