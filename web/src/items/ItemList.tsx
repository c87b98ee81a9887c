import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Item, Pool } from "../api/types";
import { PagedList } from "../components/PagedList";
import { showFailure } from "../state/toasts";
import type { Pages } from "../state/usePages";
import { shortened } from "../wording/format";
import { getItem } from "./changes";
import { ItemDialog } from "./ItemDialog";
import { ItemState } from "./ItemState";

const SHOWN_CHARACTERS = 240;

interface Props {
  pool: Pool;
  pages: Pages<Item>;
  whenEmpty: string;
  remark?: (item: Item) => ComponentChildren;
}

/** Texts that open with a click. One that is changed stays in its place, even if it no longer fits the list. */
export function ItemList({ pool, pages, whenEmpty, remark }: Props) {
  const [openedId, setOpenedId] = useState<string | null>(null);
  // The keys are the rows as they were loaded, so a list that is loaded again starts afresh. Null is deleted.
  const [changed, setChanged] = useState(new Map<Item, Item | null>());
  const lastClicked = useRef<Item>();

  const now = (row: Item) => (changed.has(row) ? changed.get(row) : row);
  const change = (row: Item, item: Item | null) => setChanged((earlier) => new Map(earlier).set(row, item));
  const openedRow = pages.rows.find((row) => row.id === openedId);
  const opened = openedRow && now(openedRow);

  async function open(row: Item) {
    lastClicked.current = row;
    const item = await getItem(pool.id, row.id); // Others may have changed it since.
    change(row, { ...item, byModel: item.text === row.text ? row.byModel : undefined });
    if (lastClicked.current === row) setOpenedId(row.id);
  }

  function entry(row: Item) {
    const item = now(row);
    if (!item) return null;
    return (
      <li key={row.id}>
        <button type="button" onClick={() => open(row).catch(showFailure)}>
          <span dir="auto">{shortened(item.text, SHOWN_CHARACTERS)}</span>
          <span class="state">
            <ItemState item={item} />
            {remark?.(item)}
          </span>
        </button>
      </li>
    );
  }

  return (
    <>
      <PagedList of={pages} class="rows texts" whenEmpty={whenEmpty}>
        {entry}
      </PagedList>
      {opened && (
        <ItemDialog
          pool={pool}
          item={opened}
          onChange={(item) => change(openedRow, item)}
          onClose={() => setOpenedId(null)}
        />
      )}
    </>
  );
}
