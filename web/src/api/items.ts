import { answerOf, api, inPool, withTimeout } from "./client";
import { type Item, type LabelEntry, pageOf, type QueryOf, type Schemas } from "./types";

/** Proxies refuse an address of 8,000 characters. */
const CHARACTERS_IN_AN_ADDRESS = 4000;
const MOST_IN_A_PAGE = 10_000;

export type ItemQuery = QueryOf<"list_items">;

/** The start of a list of texts. */
export interface Texts {
  items: Item[];
  total: number;
  hasMore: boolean;
}

/** The ids in groups that are small enough for a request's address. */
export function inGroups(ids: string[]): string[][] {
  const groups: string[][] = [];
  let room = 0;
  for (const id of ids) {
    const length = `&${new URLSearchParams({ id })}`.length;
    if (length > room) {
      groups.push([]);
      room = CHARACTERS_IN_AN_ADDRESS;
    }
    groups.at(-1)?.push(id);
    room -= length;
  }
  return groups;
}

export async function firstItems(poolId: string, filters: ItemQuery, count: number): Promise<Texts> {
  const query = { ...filters, versions: true, limit: Math.min(count, MOST_IN_A_PAGE) };
  const page = await answerOf(api.GET("/v1/pools/{pool_id}/items", { params: { ...inPool(poolId), query } }));
  const hasMore = page.next_cursor !== null && count < MOST_IN_A_PAGE;
  return { items: page.items, total: page.total ?? page.items.length, hasMore };
}

/** The items in the order of `ids`, without those that were deleted. */
export async function getItems(poolId: string, ids: string[]): Promise<Item[]> {
  const found = new Map<string, Item>();
  for (const group of inGroups(ids)) {
    const { items } = await firstItems(poolId, { id: group }, group.length);
    for (const item of items) found.set(item.id, item);
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}

/** Only a person who asks for a new class adds one, so a label never does. */
export function putLabel(poolId: string, entry: LabelEntry) {
  const body = { labels: [entry], known_classes: true };
  return answerOf(api.PUT("/v1/pools/{pool_id}/labels", { params: inPool(poolId), body, ...withTimeout() }));
}

export const editItems = (poolId: string, body: Schemas["ItemChanges"]) =>
  answerOf(api.PATCH("/v1/pools/{pool_id}/items", { params: inPool(poolId), body }));

export const deleteItems = (poolId: string, body: Schemas["ItemIds"]) =>
  answerOf(api.POST("/v1/pools/{pool_id}/items/delete", { params: inPool(poolId), body }));

export async function getHistory(poolId: string, query: QueryOf<"list_history">) {
  const page = await answerOf(api.GET("/v1/pools/{pool_id}/history", { params: { ...inPool(poolId), query } }));
  return pageOf(page.history, page.next_cursor);
}

export const isOpen = (item: Item) => item.label === null && item.split !== "skipped";
