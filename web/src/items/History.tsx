import type { ComponentChildren } from "preact";
import { getHistory } from "../api/items";
import type { Item } from "../api/types";
import { PagedList } from "../components/PagedList";
import { usePages } from "../state/usePages";
import { moment } from "../wording/format";
import { historyLine } from "./historyLines";

export function History({ poolId, item }: { poolId: string; item: Item }) {
  const query = { id: [item.id], edits: true };
  const pages = usePages((cursor) => getHistory(poolId, { ...query, cursor }), [item]);
  return (
    <PagedList
      of={pages}
      whenEmpty={item.label === null ? "Nobody has answered yet." : "The label came with the upload."}
    >
      {(change, index) => (
        <HistoryRow key={index} at={change.at}>
          {historyLine(change)}
        </HistoryRow>
      )}
    </PagedList>
  );
}

export function HistoryRow({ at, children }: { at: string | null; children: ComponentChildren }) {
  return (
    <li class="row spread">
      <span>{children}</span>
      <span class="soft">{at && moment(at)}</span>
    </li>
  );
}
