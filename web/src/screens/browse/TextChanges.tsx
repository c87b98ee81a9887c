import { getHistory } from "../../api/items";
import type { Pool } from "../../api/types";
import { PagedList } from "../../components/PagedList";
import { HistoryRow } from "../../items/History";
import { historyLine } from "../../items/historyLines";
import { linkTo } from "../../state/route";
import { usePages } from "../../state/usePages";
import { quoted } from "../../wording/format";
import { addressOf } from "./filters";

/** Who has edited or deleted texts. A deleted text has no history of its own, so this is where it shows. */
export function TextChanges({ pool }: { pool: Pool }) {
  const query = { edits: true, labels: false };
  const pages = usePages((cursor) => getHistory(pool.id, { ...query, cursor }), [pool.revision]);
  if (pages.rows.length === 0) return null;
  return (
    <details class="card">
      <summary>Edits and deletions</summary>
      <PagedList of={pages}>
        {(change, index) => (
          <HistoryRow key={index} at={change.at}>
            {historyLine(change, `text ${quoted(change.id)}`)}{" "}
            {change.id && <a href={linkTo(pool.id, "browse", addressOf({ id: change.id }))}>Show it</a>}
          </HistoryRow>
        )}
      </PagedList>
    </details>
  );
}
