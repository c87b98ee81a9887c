import { getItems, type Texts } from "../../api/items";
import { type Finished, latestJob, startAudit } from "../../api/jobs";
import type { Item, Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Warnings } from "../../components/notices";
import { stillExists } from "../../items/answers";
import { TextRows } from "../../items/TextRows";
import { useJob } from "../../state/useJob";
import { count, labelText, moment, percent } from "../../wording/format";
import { ReviewRow } from "./ReviewRow";
import { isStillSuspect, suspectsSentence } from "./suspects";
import { useQueue } from "./useQueue";

export function SuspectLabels({ pool }: { pool: Pool }) {
  const audit = useJob<"audit">(() => latestJob(pool.id, "audit"));
  const { finished } = audit;
  const hasLabels = pool.counts.labeled > 0;
  return (
    <Card title="Suspect labels">
      <p class="soft">
        A model reads each labeled text without having seen its label, and lists those that it doubts.
        {!hasLabels && " No text has a label yet."}
      </p>
      {hasLabels && (
        <ActionForm
          submitLabel={finished ? "Look again" : "Look for wrong labels"}
          isBlocked={audit.isBusy}
          action={() => audit.start(() => startAudit(pool.id))}
        />
      )}
      <JobProgress of={audit} />
      {finished && <Suspects key={finished.id} pool={pool} audit={finished} />}
    </Card>
  );
}

function Suspects({ pool, audit: { result, created_at } }: { pool: Pool; audit: Finished<"audit"> }) {
  const suspects = new Map(result.items.filter((item) => item.suspect).map((item) => [item.id, item]));
  const guessFor = (item: Item) => suspects.get(item.id)?.predicted_label ?? [];

  async function findWaiting(most: number): Promise<Texts> {
    const items = await getItems(pool.id, [...suspects.keys()]);
    const waiting = items.filter((item) => isStillSuspect(item, guessFor(item)));
    return { items: waiting.slice(0, most), total: waiting.length, hasMore: waiting.length > most };
  }

  function row(item: Item) {
    const guess = guessFor(item);
    if (!stillExists(guess, pool.classes)) return <ReviewRow key={item.id} pool={pool} item={item} offers={[]} />;
    const remark = `The model says ${labelText(guess)} (${percent(suspects.get(item.id)?.confidence)}).`;
    return <ReviewRow key={item.id} pool={pool} item={item} offers={[guess]} remark={remark} />;
  }

  const queue = useQueue(pool, findWaiting);
  const wrong = result.estimated_wrong;
  return (
    <>
      {result.audited > 0 && queue.total !== undefined && (
        <p role="status">{suspectsSentence({ ...result, listed: suspects.size, waiting: queue.total })}</p>
      )}
      <p class="soft">
        It looked on {moment(created_at)}.
        {wrong && ` In all, between ${count(wrong.low)} and ${count(wrong.high)} labels were likely wrong then.`}
        {!wrong && " It finds slips. A mistake that is made again and again is one that it learns, and does not doubt."}
      </p>
      <Warnings of={result.warnings} except={["groups_cut", "only_slips_counted"]} />
      <TextRows of={queue}>{row}</TextRows>
    </>
  );
}
