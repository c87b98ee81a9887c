import { useState } from "preact/hooks";
import { listPools } from "../../api/pools";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { PagedList } from "../../components/PagedList";
import { linkTo } from "../../state/route";
import { usePages } from "../../state/usePages";
import { useSettled } from "../../state/useSettled";
import { count, counted, moment, poolName } from "../../wording/format";

export function PoolList() {
  const [typed, setTyped] = useState("");
  const words = useSettled(typed.trim());
  const pages = usePages((cursor) => listPools(words, cursor), [words]);
  const isSearchable = pages.rows.length > 0 || typed !== "" || words !== "" || !pages.first.isCurrent;

  return (
    <Card title="Pools">
      {isSearchable && <TextField label="Search pools" type="search" value={typed} onChange={setTyped} />}
      <PagedList of={pages} whenEmpty={words ? "No pool has that name." : "There is no pool yet."}>
        {(pool) => (
          <li key={pool.id}>
            <a class="row spread" href={linkTo(pool.id)}>
              <strong dir="auto">{poolName(pool)}</strong>
              <span class="soft">
                {counted(pool.counts.items, "text")}, {count(pool.counts.labeled)} labeled by people ·{" "}
                {moment(pool.created_at)}
              </span>
            </a>
          </li>
        )}
      </PagedList>
    </Card>
  );
}
