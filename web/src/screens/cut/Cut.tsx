import type { Pool } from "../../api/types";
import { linkTo } from "../../state/route";
import { Evaluate } from "./Evaluate";
import { Select } from "./Select";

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
      {isTesting ? <Evaluate pool={pool} /> : <Select pool={pool} />}
    </>
  );
}
