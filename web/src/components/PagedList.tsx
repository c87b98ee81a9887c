import type { ComponentChildren } from "preact";
import type { Pages } from "../state/usePages";
import { Button } from "./actions";
import { LoadStatus } from "./notices";

interface Props<Row> {
  of: Pages<Row>;
  whenEmpty?: string;
  class?: string;
  children: (row: Row, index: number) => ComponentChildren;
}

export function PagedList<Row>({
  of: { first, rows, loadMore },
  whenEmpty,
  class: look = "rows",
  children,
}: Props<Row>) {
  return (
    <>
      <LoadStatus of={first} />
      {whenEmpty && first.value && rows.length === 0 && <p class="soft">{whenEmpty}</p>}
      <ul class={look} aria-busy={!first.isCurrent}>
        {rows.map(children)}
      </ul>
      {loadMore && <Button action={loadMore}>Show more</Button>}
    </>
  );
}
