import { latestSelection } from "../../api/jobs";
import type { Pool, Schemas } from "../../api/types";
import { Card, Figures } from "../../components/figures";
import { LoadStatus } from "../../components/notices";
import { linkTo } from "../../state/route";
import { useLoad } from "../../state/useLoad";
import { count, counted, percent } from "../../wording/format";

function verdict(recall: Schemas["Recall"] | null): string {
  if (!recall) return "Label a batch, and this says how much more reading is needed.";
  const claim = `at least ${percent(recall.target)} of them have been found`;
  return recall.reached
    ? `You can stop. With ${percent(recall.confidence)} confidence, ${claim}.`
    : `Keep reading. It takes about ${counted(recall.more_to_read, "more text")} to show that ${claim}.`;
}

/** A search for another class says nothing about this one, and nor does one from before texts were added. */
async function latestRecall(pool: Pool): Promise<Schemas["Recall"] | null> {
  const search = await latestSelection(pool.id, (result) => result.target === pool.target);
  const isCurrent = (search?.result.pool_size ?? 0) >= pool.counts.items;
  return (isCurrent && search?.result.recall) || null;
}

export function Finding({ pool, target }: { pool: Pool; target: string }) {
  const recall = useLoad(() => latestRecall(pool), [pool.version]);
  const found = new Map(Object.entries(pool.class_counts)).get(target) ?? 0;
  const isAllRead = pool.counts.unlabeled === 0;
  return (
    <Card title={`Finding “${target}”`}>
      <Figures of={{ Found: count(found), Read: count(pool.counts.labeled), Unread: count(pool.counts.unlabeled) }} />
      <LoadStatus of={recall} />
      {recall.value !== undefined && <p>{isAllRead ? "Every text has been read." : verdict(recall.value)}</p>}
      <div class="row">
        {!isAllRead && (
          <a class={recall.value?.reached ? "button" : "button primary"} href={linkTo(pool.id, "label")}>
            Read on
          </a>
        )}
        <a href={linkTo(pool.id, "browse", "found")}>Browse what was found</a>
        <a href={linkTo(pool.id, "finish")}>Download</a>
      </div>
    </Card>
  );
}
