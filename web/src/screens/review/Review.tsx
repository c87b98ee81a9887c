import { firstItems } from "../../api/items";
import type { Pool } from "../../api/types";
import { Card } from "../../components/figures";
import { TextRows } from "../../items/TextRows";
import { can } from "../../state/me";
import { counted } from "../../wording/format";
import { People } from "./People";
import { ReviewRow } from "./ReviewRow";
import { SuspectLabels } from "./SuspectLabels";
import { useQueue } from "./useQueue";

export function Review({ pool }: { pool: Pool }) {
  return (
    <>
      <Disputes pool={pool} />
      <SuspectLabels pool={pool} />
      <People pool={pool} />
    </>
  );
}

function Disputes({ pool }: { pool: Pool }) {
  const queue = useQueue(pool, (count) => firstItems(pool.id, { disputed: true }, count));
  // A member sees nobody's answers to the texts in their own batch.
  const heldCount = queue.loading.isCurrent && !can("lead") ? (pool.disputed ?? 0) - (queue.total ?? Infinity) : 0;
  return (
    <Card title="Disputed labels">
      <p class="soft" role="status">
        {queue.total !== undefined && disputesSentence(queue.total, queue.items.length > 0)}
      </p>
      <TextRows of={queue}>
        {(item) => (
          <ReviewRow key={item.id} pool={pool} item={item} offers={item.annotations.map(({ label }) => label)} />
        )}
      </TextRows>
      {heldCount > 0 && (
        <p class="soft">
          {counted(heldCount, "disputed text waits", "disputed texts wait")} for your own answer under Label first.
        </p>
      )}
    </Card>
  );
}

function disputesSentence(waiting: number, hasRows: boolean): string {
  if (waiting > 0) return `People disagree on ${counted(waiting, "text")}. Your choice is final.`;
  return hasRows ? "All of these are settled now." : "No dispute waits for you.";
}
