import type { ComponentChildren } from "preact";
import type { Item } from "../api/types";
import { Button } from "../components/actions";
import { LoadStatus } from "../components/notices";
import type { ShownTexts } from "./useTexts";

interface Props {
  of: ShownTexts;
  class?: string;
  children: (item: Item) => ComponentChildren;
}

export function TextRows({ of: { loading, items, isOutdated, showMore }, class: look = "rows", children }: Props) {
  return (
    <>
      <LoadStatus of={loading} />
      <ul class={look} aria-busy={isOutdated && !loading.error}>
        {items.map(children)}
      </ul>
      {showMore && <Button action={showMore}>Show more</Button>}
    </>
  );
}
