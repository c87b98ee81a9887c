// Who is labeling in this browser, and the batches that the service holds for them.

import { computed } from "@preact/signals";
import { releaseAnnotator } from "../api/pools";
import { myName, takeName } from "./me";
import { route } from "./route";

export const annotator = computed(() => myName() ?? null);

let lastTurn: Promise<unknown> = Promise.resolve();

/** Batches are taken and given back one at a time, or a slow release would end the batch that came after it. */
export function inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
  const turn = lastTurn.then(work);
  lastTurn = turn.catch(() => {});
  return turn;
}

/** A hold ends by itself within an hour, so a failure to end it sooner is no reason to stop. */
export async function releaseBatches(poolId: string, name = annotator.peek()): Promise<void> {
  if (poolId && name) await inTurn(() => releaseAnnotator(poolId, name)).catch(() => {});
}

export async function changeName(name: string): Promise<void> {
  if (name !== annotator.peek()) await releaseBatches(route.peek().poolId);
  takeName(name);
}
