import type { Pool } from "../../api/types";
import { can, myName } from "../../state/me";
import { linkTo } from "../../state/route";
import { DeskCard } from "./DeskCard";
import { EmptyDesk } from "./EmptyDesk";
import { ForTheLead } from "./ForTheLead";
import { Trail } from "./Trail";
import { useDesk } from "./useDesk";
import { WorkLeft } from "./WorkLeft";

export function LabelScreen({ pool }: { pool: Pool }) {
  const awaitsClasses = pool.classes.length === 0 && !can("lead");
  if (awaitsClasses)
    return <p class="notice">This pool has no classes yet. Texts appear here once your lead adds some.</p>;
  return <Workplace key={myName()} pool={pool} />;
}

function Workplace({ pool }: { pool: Pool }) {
  const { desk, readOn } = useDesk(pool);
  return (
    <div class="workplace">
      <Guidelines pool={pool} />
      <div class="desk stack">
        <DeskCard pool={pool} desk={desk} whenEmpty={<EmptyDesk pool={pool} desk={desk} readOn={readOn} />} />
        {can("lead") && <ForTheLead pool={pool} />}
      </div>
      <div class="trail stack">
        <WorkLeft />
        <Trail desk={desk} />
      </div>
    </div>
  );
}

function Guidelines({ pool }: { pool: Pool }) {
  if (!pool.guidelines && !can("lead")) return null;
  return (
    <details class="card guidelines" open={Boolean(pool.guidelines)}>
      <summary>Guidelines</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long guidelines scroll */}
      <p dir="auto" tabIndex={0}>
        {pool.guidelines || <a href={linkTo(pool.id, "settings")}>Write some under Settings.</a>}
      </p>
    </details>
  );
}
