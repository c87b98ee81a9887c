import { useState } from "preact/hooks";
import { listPools } from "../../api/pools";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { PagedList } from "../../components/PagedList";
import { linkTo } from "../../state/route";
import { usePages } from "../../state/usePages";
import { useSettled } from "../../state/useSettled";
import { labeledSoFar, moment, poolName } from "../../wording/format";

export function PoolList() {
  const [typed, setTyped] = useState("");
  const words = useSettled(typed.trim());
  const pages = usePages((cursor) => listPools(words, cursor), [words]);

  return (
    <Card title="Pools">
      <TextField label="Search pools" type="search" value={typed} onChange={setTyped} />
      <PagedList of={pages} whenEmpty={words ? "No pool has that name." : "There is no pool yet."}>
        {(pool) => (
          <li key={pool.id}>
            <a class="row spread" href={linkTo(pool.id)}>
              <strong dir="auto">{poolName(pool)}</strong>
              <span class="soft">
                {labeledSoFar(pool)} · {moment(pool.created_at)}
              </span>
            </a>
          </li>
        )}
      </PagedList>
    </Card>
  );
}
