import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Item, Pool } from "../api/types";
import { shortened } from "../wording/format";
import { ItemDialog } from "./ItemDialog";
import { ItemState } from "./ItemState";
import { TextRows } from "./TextRows";
import type { ShownTexts } from "./useTexts";

const SHOWN_CHARACTERS = 240;

interface Props {
  pool: Pool;
  texts: ShownTexts;
  remark?: (item: Item) => ComponentChildren;
}

/** Texts that open with a click. An opened one stays open, even if it no longer fits the list. */
export function ItemList({ pool, texts, remark }: Props) {
  const [opened, setOpened] = useState<Item | null>(null);

  const row = (item: Item) => (
    <li key={item.id}>
      <button type="button" onClick={() => setOpened(item)}>
        <span dir="auto">{shortened(item.text, SHOWN_CHARACTERS).trim() || <i class="soft">A blank text</i>}</span>
        <span class="state">
          <ItemState item={item} />
          {remark?.(item)}
        </span>
      </button>
    </li>
  );

  return (
    <>
      <TextRows of={texts} class="rows texts">
        {row}
      </TextRows>
      {opened && <ItemDialog key={opened.id} pool={pool} item={opened} onClose={() => setOpened(null)} />}
    </>
  );
}
