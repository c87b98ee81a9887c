import { listItems, pageOfIds } from "../../api/items";
import { latestJob, startAudit } from "../../api/jobs";
import type { Pool, Schemas } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { NameCard } from "../../components/NameForm";
import { Warnings } from "../../components/notices";
import { PagedList } from "../../components/PagedList";
import { allSaved } from "../../state/outbox";
import { annotator } from "../../state/person";
import { useJob } from "../../state/useJob";
import { usePages } from "../../state/usePages";
import { count, counted, labelText, moment, percent } from "../../wording/format";
import { People } from "./People";
import { ReviewRow } from "./ReviewRow";

const PAGE_SIZE = 20;

export function Review({ pool }: { pool: Pool }) {
  return (
    <>
      {annotator.value ? <Disputes pool={pool} /> : <NameCard title="Who is reviewing?" />}
      {annotator.value && <Audit pool={pool} />}
      <People pool={pool} />
    </>
  );
}

function Disputes({ pool }: { pool: Pool }) {
  const query = { disputed: true, limit: PAGE_SIZE };
  const pages = usePages((cursor) => allSaved().then(() => listItems(pool.id, { ...query, cursor })), []);
  const summary = pool.disputed
    ? `People disagree on ${counted(pool.disputed, "text")}. Your choice is final.`
    : "No label is disputed.";
  return (
    <Card title="Disputed labels">
      {pages.first.value && <p class="soft">{summary}</p>}
      <PagedList of={pages}>
        {(item) => (
          <ReviewRow key={item.id} pool={pool} item={item} offers={item.annotations.map(({ label }) => label)} />
        )}
      </PagedList>
    </Card>
  );
}

function Audit({ pool }: { pool: Pool }) {
  const audit = useJob<"audit">(() => latestJob(pool.id, "audit"));
  const { finished } = audit;
  const start = () => audit.start(() => startAudit(pool.id));
  return (
    <Card title="Suspect labels">
      <p class="soft">A model reads each labeled text without having seen its label, and lists those it doubts.</p>
      <ActionForm
        submitLabel={finished ? "Look again" : "Look for wrong labels"}
        isBlocked={audit.isBusy}
        action={start}
      />
      <JobProgress of={audit} />
      {finished && <Suspects key={finished.id} pool={pool} result={finished.result} time={finished.created_at} />}
    </Card>
  );
}

function Suspects({ pool, result, time }: { pool: Pool; result: Schemas["AuditResult"]; time: string }) {
  const suspects = new Map(result.items.filter((item) => item.suspect).map((item) => [item.id, item]));
  const pages = usePages((cursor) => pageOfIds(pool.id, [...suspects.keys()], cursor), []);
  const wrong = result.estimated_wrong;
  return (
    <>
      <p>
        Of {counted(result.audited, "label")} on {moment(time)}, {counted(result.suspects, "is", "are")} suspect.{" "}
        {wrong &&
          `In all, between ${count(Math.floor(wrong.low))} and ${count(Math.ceil(wrong.high))} are likely wrong.`}
      </p>
      {result.suspects > suspects.size && (
        <p class="soft">These are the first {count(suspects.size)}. Settle them, and look again for the rest.</p>
      )}
      <Warnings of={result.warnings} />
      <PagedList of={pages}>
        {(item) => {
          const { predicted_label: guess = [], confidence } = suspects.get(item.id) ?? {};
          const remark = `The model says ${labelText(guess)} (${percent(confidence)}).`;
          return <ReviewRow key={item.id} pool={pool} item={item} offers={[guess]} remark={remark} />;
        }}
      </PagedList>
    </>
  );
}
