// How the pool stands. Every figure comes from one answer of the service, so no two of them can disagree.

import type { Pool } from "../../api/types";
import { LoadStatus } from "../../components/notices";
import { can } from "../../state/me";
import { progressStatus } from "../../state/progress";
import { isGoalMet } from "../../wording/standing";
import { ByHand } from "./ByHand";
import { ClassTable } from "./ClassTable";
import { Downloads } from "./Downloads";
import { Finding } from "./Finding";
import { LlmCard } from "./LlmCard";
import { Needs } from "./Needs";
import { Quality } from "./Quality";
import { Standing } from "./Standing";

export function Progress({ pool }: { pool: Pool }) {
  const loading = progressStatus.value;
  const progress = loading.value;
  if (!progress) return <LoadStatus of={loading} />;

  const status = { pool, progress };
  const { search } = progress;
  const isFinished = isGoalMet(progress);
  // Once the work is done, the download is the next step, so it comes before the figures.
  const downloads = can("lead") && pool.counts.items > 0 && <Downloads key="downloads" {...status} />;
  return (
    <>
      <LoadStatus of={loading} />
      {can("lead") && <ByHand {...status} />}
      {search ? <Finding pool={pool} search={search} /> : <Standing {...status} />}
      {can("review") && <Needs {...status} />}
      {isFinished && downloads}
      {can("review") && !search && <Quality {...status} />}
      {can("lead") && !search && <LlmCard {...status} />}
      {can("review") && <ClassTable {...status} />}
      {!isFinished && downloads}
    </>
  );
}
