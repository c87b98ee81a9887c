// Changes to one text, made outside the labeling desk. Each says which version of the text the person saw, so that it
// is refused if a colleague came first. It waits for its answer, and gives the text as it then is.

import { isRefusal, Refusal } from "../api/client";
import { deleteItems, editItems, getItems, putLabel } from "../api/items";
import type { Item, Label, LabelEntry, Pool } from "../api/types";
import { myName } from "../state/me";
import { allSaved } from "../state/outbox";
import { acceptPool, refreshPool } from "../state/pool";
import { answerBy } from "./answers";

async function write(poolId: string, request: () => Promise<Pool>): Promise<void> {
  await allSaved();
  try {
    acceptPool(await request());
  } catch (error) {
    // The screen follows the pool, and so shows what has changed.
    if (isRefusal(error, "stale", "unknown_item", "unknown_class")) await refreshPool(poolId);
    throw error;
  }
}

async function readAgain(poolId: string, id: string): Promise<Item> {
  const [item] = await getItems(poolId, [id]);
  if (!item) throw new Refusal("unknown_item", "");
  return item;
}

async function send(poolId: string, { id, version }: Item, entry: Omit<LabelEntry, "id">): Promise<Item> {
  await write(poolId, () => putLabel(poolId, { ...entry, id, seen: version }));
  return readAgain(poolId, id);
}

/** The last word on a text, whatever others have answered. */
export const settle = (poolId: string, item: Item, label: Label) =>
  send(poolId, item, { label, annotator: myName(), final: true });

/** Put this person's own answer back to what it was in `before`. Other people's answers are not touched. */
export function restore(poolId: string, item: Item, before: Item): Promise<Item> {
  const own = answerBy(before, myName());
  return send(poolId, item, { label: own?.label ?? null, annotator: myName(), final: own?.final ?? false });
}

export const withdraw = (poolId: string, item: Item) => send(poolId, item, { label: null, annotator: myName() });

/** With no name, this ends everyone's skips of the text. */
export const unskip = (poolId: string, item: Item) => send(poolId, item, { skip: false });

export async function rewrite(poolId: string, { id, version }: Item, text: string): Promise<Item> {
  await write(poolId, () => editItems(poolId, { items: [{ id, text, seen: version }], annotator: myName() }));
  return readAgain(poolId, id);
}

export const remove = (poolId: string, { id, version = 0 }: Item) =>
  write(poolId, () => deleteItems(poolId, { ids: [id], seen: { [id]: version }, annotator: myName() }));
