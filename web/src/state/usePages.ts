import { useState } from "preact/hooks";
import type { Cursor, Page } from "../api/types";
import { type Loaded, useLoad } from "./useLoad";

export interface Pages<Row> {
  first: Loaded<Page<Row>>;
  rows: Row[];
  /** Null on the last page. */
  loadMore: (() => Promise<void>) | null;
}

/** A list that grows by a page at a time, and starts again when an input changes. */
export function usePages<Row>(ask: (cursor: Cursor) => Promise<Page<Row>>, inputs: unknown[]): Pages<Row> {
  const first = useLoad(() => ask(null), inputs);
  const [grown, setGrown] = useState<{ from: Page<Row> | undefined; list: Page<Row> }>();
  const list = grown && grown.from === first.value ? grown.list : first.value;

  async function loadAfter({ rows, cursor }: Page<Row>) {
    const next = await ask(cursor);
    setGrown({ from: first.value, list: { rows: [...rows, ...next.rows], cursor: next.cursor } });
  }

  const hasMore = list !== undefined && list.cursor !== null && first.isCurrent && !first.error;
  return { first, rows: list?.rows ?? [], loadMore: hasMore ? () => loadAfter(list) : null };
}
