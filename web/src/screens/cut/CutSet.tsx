import { latestSelection, startSelection } from "../../api/jobs";
import { getStrategies } from "../../api/pools";
import type { Pool, SelectionResult } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { asChoices, Menu, TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Failure } from "../../components/notices";
import { progress } from "../../state/progress";
import { useFormAndJob } from "../../state/useFormAndJob";
import { useLoad } from "../../state/useLoad";
import { count } from "../../wording/format";
import { MoreOptions, PurposeFields } from "./PickFields";
import { Picks } from "./Picks";
import { lacksTarget, strategiesFor } from "./pickSettings";
import {
  type CutSettings,
  hasChoiceOfTexts,
  initialSettings,
  selectionRequest,
  textsToPickAmong,
} from "./selectionRequest";

const UNITS = [
  ["percent", "Percent"],
  ["texts", "Texts"],
] as const;

/** A colleague's cut is shown too, but not a person's batch or a check sample. */
const isCut = ({ reserved_until, purpose }: SelectionResult) =>
  !reserved_until && ["train", "label", "find"].includes(purpose);

export function CutSet({ pool }: { pool: Pool }) {
  const { form, job, submit, resultFitsForm } = useFormAndJob<"selection", CutSettings>(
    `cut ${pool.id}`,
    initialSettings(pool),
    (settings) => startSelection(pool.id, selectionRequest(pool, settings)),
    () => latestSelection(pool.id, isCut),
  );
  const { values, bind } = form;
  const catalog = useLoad(getStrategies, []);
  const strategies = strategiesFor(pool, values.purpose, catalog.value?.strategies);
  const names = asChoices(strategies.map(({ name }) => name));
  const chosen = strategies.find(({ name }) => name === values.strategy);
  const limits = values.unit === "texts" ? { min: 1 } : { min: 0.001, max: 100, step: "any" };
  const hasModelLabels = Boolean(progress.value?.counts.model);
  const parts = [
    ["labeled", `${count(pool.counts.labeled)} labeled by people`],
    ["unlabeled", `${count(pool.counts.unlabeled)} not labeled by people`],
  ] as const;

  return (
    <>
      <Card title="Which texts are worth the most?">
        <p class="soft">
          Pick them, and download them. The pool stays as it is.
          {hasModelLabels && " The model’s labels are not part of a cut. You can download those under Progress."}
        </p>
        <ActionForm submitLabel="Pick the texts" isBlocked={job.isBusy || lacksTarget(pool, values)} action={submit}>
          <div class="fields">
            <PurposeFields pool={pool} form={form} />
            {hasChoiceOfTexts(pool, values) && (
              <Menu label="Pick among" {...bind("among")} value={textsToPickAmong(pool, values)} choices={parts} />
            )}
            <TextField label="How many" type="number" required {...limits} {...bind("amount")} />
            <Menu label="Counted in" {...bind("unit")} choices={UNITS} />
          </div>
          <MoreOptions form={form}>
            <Menu label="Strategy" hint={chosen?.summary} {...bind("strategy")} choices={names} />
            <Failure error={catalog.error} retry={catalog.reload} />
          </MoreOptions>
        </ActionForm>
        <JobProgress of={job} />
      </Card>
      {job.finished && <Picks key={job.finished.id} pool={pool} selection={job.finished} fitsForm={resultFitsForm} />}
    </>
  );
}
