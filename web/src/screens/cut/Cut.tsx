import type { Pool } from "../../api/types";
import { linkTo } from "../../state/route";
import { CutSet } from "./CutSet";
import { TestPicks } from "./TestPicks";

export function Cut({ pool, details }: { pool: Pool; details: string[] }) {
  const isTesting = details[0] === "test";
  return (
    <>
      <div class="row ways">
        <a href={linkTo(pool.id, "cut")} aria-current={!isTesting || undefined}>
          Cut a set
        </a>
        <a href={linkTo(pool.id, "cut", "test")} aria-current={isTesting || undefined}>
          Test the picks
        </a>
      </div>
      {isTesting ? <TestPicks pool={pool} /> : <CutSet pool={pool} />}
    </>
  );
}
