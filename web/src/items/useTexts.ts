import { useState } from "preact/hooks";
import type { Texts } from "../api/items";
import type { Item, Pool } from "../api/types";
import { allSaved } from "../state/outbox";
import { type Loaded, useLoad } from "../state/useLoad";

export interface ShownTexts {
  loading: Loaded<unknown>;
  items: Item[];
  /** How many there are, shown or not. */
  total: number | undefined;
  /** True while the texts in view are those of an earlier question. */
  isOutdated: boolean;
  /** Null when all are shown. */
  showMore: (() => void) | null;
}

/** A list of texts that grows by a page at a time, follows the pool, and starts again when the question changes. */
export function useTexts(
  pool: Pool,
  ask: (count: number) => Promise<Texts>,
  question: string,
  pageSize: number,
): ShownTexts {
  const [grown, setGrown] = useState({ question, count: pageSize });
  const count = grown.question === question ? grown.count : pageSize;

  async function load() {
    await allSaved();
    return { ...(await ask(count)), question, count };
  }

  const loading = useLoad(load, [question, count, pool.revision]);
  const texts = loading.value;
  const isOutdated = texts?.question !== question || texts.count !== count;
  const showMore = texts?.hasMore ? () => setGrown({ question, count: texts.count + pageSize }) : null;
  return { loading, items: texts?.items ?? [], total: texts?.total, isOutdated, showMore };
}
