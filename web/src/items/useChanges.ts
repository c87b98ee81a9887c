import { useRef, useState } from "preact/hooks";
import type { Item } from "../api/types";

/** A text as it was loaded, or as this person's own change has left it since. */
export function useChanges(loaded: Item) {
  const [own, setOwn] = useState<{ after: Item; item: Item }>();
  const item = own?.after === loaded ? own.item : loaded;
  // A change may wait for an earlier one, and must then start from what that has left.
  const latest = useRef({ loaded, item });
  latest.current = { loaded, item };

  async function change(write: (item: Item) => Promise<Item>): Promise<Item> {
    const changed = await write(latest.current.item);
    latest.current.item = changed;
    setOwn({ after: latest.current.loaded, item: changed });
    return changed;
  }

  return { item, change };
}
