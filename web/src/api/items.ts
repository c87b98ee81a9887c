import { answerOf, api, inPool, withTimeout } from "./client";
import { type Cursor, type Item, type LabelEntry, type Page, pageOf, type QueryOf, type Schemas } from "./types";

const IDS_IN_AN_ADDRESS = 20;

export type ItemQuery = QueryOf<"list_items">;

/** The ids in groups that are small enough for a request's address. */
export function* inGroups(ids: string[]): Generator<string[]> {
  for (let start = 0; start < ids.length; start += IDS_IN_AN_ADDRESS) yield ids.slice(start, start + IDS_IN_AN_ADDRESS);
}

export async function listItems(poolId: string, query: ItemQuery): Promise<Page<Item>> {
  const page = await answerOf(api.GET("/v1/pools/{pool_id}/items", { params: { ...inPool(poolId), query } }));
  return pageOf(page.items, page.next_cursor);
}

/** The items in the order of `ids`, without those that were deleted. */
export async function getItems(poolId: string, ids: string[]): Promise<Item[]> {
  const found = new Map<string, Item>();
  for (const group of inGroups(ids)) {
    const { rows } = await listItems(poolId, { id: group });
    for (const item of rows) found.set(item.id, item);
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}

/** The same items, with `byModel` on those that the completion has labeled. */
export async function withModelLabels(poolId: string, jobId: string, items: Item[]): Promise<Item[]> {
  const path = { pool_id: poolId, job_id: jobId };
  const ids = items.filter(isOpen).map(({ id }) => id);
  const found = new Map<string, Schemas["ModelLabel"]>();
  for (const group of inGroups(ids)) {
    const params = { path, query: { id: group } };
    const { labels } = await answerOf(api.GET("/v1/pools/{pool_id}/completions/{job_id}/labels", { params }));
    for (const label of labels) found.set(label.id, label);
  }
  return items.map((item) => ({ ...item, byModel: found.get(item.id) }));
}

/** A long list of ids as pages of items. */
export async function pageOfIds(poolId: string, ids: string[], cursor: Cursor): Promise<Page<Item>> {
  const start = cursor ?? 0;
  const end = start + IDS_IN_AN_ADDRESS;
  return { rows: await getItems(poolId, ids.slice(start, end)), cursor: end < ids.length ? end : null };
}

/** Only a person who asks for a new class adds one, so a label never does. */
export function putLabel(poolId: string, entry: LabelEntry) {
  const body = { labels: [entry], known_classes: true };
  return answerOf(api.PUT("/v1/pools/{pool_id}/labels", { params: inPool(poolId), body, ...withTimeout() }));
}

export const editText = (poolId: string, id: string, text: string) =>
  answerOf(api.PATCH("/v1/pools/{pool_id}/items", { params: inPool(poolId), body: { items: [{ id, text }] } }));

export const deleteItem = (poolId: string, id: string) =>
  answerOf(api.POST("/v1/pools/{pool_id}/items/delete", { params: inPool(poolId), body: { ids: [id] } }));

export async function getHistory(poolId: string, query: QueryOf<"list_history">) {
  const page = await answerOf(api.GET("/v1/pools/{pool_id}/history", { params: { ...inPool(poolId), query } }));
  return pageOf(page.history, page.next_cursor);
}

export const isOpen = (item: Item) => item.label === null && item.split !== "skipped";
