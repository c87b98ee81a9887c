import { useRef } from "preact/hooks";
import { getItems, type Texts } from "../../api/items";
import type { Item, Pool } from "../../api/types";
import { useTexts } from "../../items/useTexts";

const PAGE_SIZE = 20;

/** Texts that were in view keep their places, and new ones follow them. */
export function inTheirPlaces(idsInView: string[], items: Item[]): Item[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  return [...new Set([...idsInView, ...byId.keys()])].flatMap((id) => byId.get(id) ?? []);
}

/**
 * The texts that wait for a reviewer. One that is settled meanwhile stays in view until the screen is left, or the
 * next row would slide under a pointer that is about to give a final label.
 */
export function useQueue(pool: Pool, findWaiting: (count: number) => Promise<Texts>) {
  const idsInView = useRef<string[]>([]);

  async function load(count: number): Promise<Texts> {
    const waiting = await findWaiting(count);
    const waitingIds = new Set(waiting.items.map(({ id }) => id));
    const otherIds = idsInView.current.filter((id) => !waitingIds.has(id));
    const others = await getItems(pool.id, otherIds);
    return { ...waiting, items: inTheirPlaces(idsInView.current, [...waiting.items, ...others]) };
  }

  const texts = useTexts(pool, load, "waiting", PAGE_SIZE);
  idsInView.current = texts.items.map(({ id }) => id);
  return texts;
}
