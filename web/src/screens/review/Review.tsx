import { firstItems } from "../../api/items";
import type { Pool } from "../../api/types";
import { Card } from "../../components/figures";
import { TextRows } from "../../items/TextRows";
import { counted } from "../../wording/format";
import { Audit } from "./Audit";
import { People } from "./People";
import { ReviewRow } from "./ReviewRow";
import { useQueue } from "./useQueue";

export function Review({ pool }: { pool: Pool }) {
  return (
    <>
      <Disputes pool={pool} />
      <Audit pool={pool} />
      <People pool={pool} />
    </>
  );
}

function Disputes({ pool }: { pool: Pool }) {
  const queue = useQueue(pool, (count) => firstItems(pool.id, { disputed: true }, count));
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
    </Card>
  );
}

function disputesSentence(waiting: number, hasRows: boolean): string {
  if (waiting > 0) return `People disagree on ${counted(waiting, "text")}. Your choice is final.`;
  return hasRows ? "All of these are settled now." : "No label is disputed.";
}
