// Batches are taken and given back one at a time, or a slow release would end the batch that came after it.

import { pause } from "../api/client";

let lastTurn: Promise<unknown> = Promise.resolve();

export function inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
  const turn = lastTurn.then(work);
  lastTurn = turn.catch(() => {});
  return turn;
}

export async function batchesAreBack(): Promise<void> {
  await pause(0); // A desk gives its batch back when it leaves the page, which is at the next render.
  await lastTurn;
}
