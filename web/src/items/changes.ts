// Changes to one text, made outside the labeling desk. Each waits for its answer, and gives the text as it then is.

import { Refusal } from "../api/client";
import { editText, getItems, putLabel } from "../api/items";
import type { Item, Label, LabelEntry } from "../api/types";
import { allSaved } from "../state/outbox";
import { annotator } from "../state/person";
import { acceptPool, refreshPool } from "../state/pool";

export async function getItem(poolId: string, id: string): Promise<Item> {
  await allSaved();
  const [item] = await getItems(poolId, [id]);
  if (!item) throw new Refusal("unknown_item", "");
  return item;
}

async function send(poolId: string, entry: LabelEntry & { id: string }): Promise<Item> {
  await allSaved();
  acceptPool(await putLabel(poolId, entry));
  return getItem(poolId, entry.id);
}

/** The last word on a text, whatever others have answered. */
export const settle = (poolId: string, { id }: Item, label: Label) =>
  send(poolId, { id, label, annotator: annotator.value, final: true });

/** Put this person's own answer back to what it was in `before`. Other people's answers are not touched. */
export function restore(poolId: string, before: Item): Promise<Item> {
  const own = before.annotations.find((annotation) => annotation.annotator === annotator.value);
  const answer = { label: own?.label ?? null, final: own?.final ?? false };
  return send(poolId, { id: before.id, annotator: annotator.value, ...answer });
}

export const withdraw = (poolId: string, { id }: Item) => send(poolId, { id, label: null, annotator: annotator.value });

/** With no name, this ends everyone's skips of the text. */
export const unskip = (poolId: string, { id }: Item) => send(poolId, { id, skip: false });

export async function rewrite(poolId: string, { id }: Item, text: string): Promise<Item> {
  await editText(poolId, id, text);
  await refreshPool(poolId);
  return getItem(poolId, id);
}
