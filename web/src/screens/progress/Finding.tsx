import type { Pool, Schemas } from "../../api/types";
import { Card, Figures } from "../../components/figures";
import { can } from "../../state/me";
import { linkTo } from "../../state/route";
import { count, counted } from "../../wording/format";
import { searchVerdict } from "./status";

export function Finding({ pool, search }: { pool: Pool; search: Schemas["SearchProgress"] }) {
  const leftOut = pool.counts.unlabeled - search.unread;
  return (
    <Card title={`Finding “${search.label}”`}>
      <Figures of={{ Found: count(search.found), Read: count(pool.counts.labeled), Unread: count(search.unread) }} />
      <p class={search.reached ? "verdict notice good" : undefined}>{searchVerdict(search)}</p>
      {leftOut > 0 && <p class="soft">This says nothing of {counted(leftOut, "skipped or blank text")}.</p>}
      <div class="row">
        {search.unread > 0 && (
          <a class={search.reached ? "button" : "button primary"} href={linkTo(pool.id, "label")}>
            Read on
          </a>
        )}
        {can("review") && search.found > 0 && <a href={linkTo(pool.id, "browse", "found")}>Browse what was found</a>}
      </div>
    </Card>
  );
}
