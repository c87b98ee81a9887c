import { latestSelection, startSelection } from "../../api/jobs";
import { getStrategies } from "../../api/pools";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { asChoices, Menu, TextField, Tick } from "../../components/fields";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Failure } from "../../components/notices";
import { useFormAndJob } from "../../state/useFormAndJob";
import { useLoad } from "../../state/useLoad";
import { MoreOptions, PurposeFields } from "./PickFields";
import { Picks } from "./Picks";
import {
  isNearlyLabeled,
  type PickSettings,
  pickOptions,
  type StrategyName,
  strategiesFor,
  usualSettings,
} from "./pickSettings";

const UNITS = [
  ["texts", "Texts"],
  ["percent", "Percent"],
] as const;

interface Settings extends PickSettings {
  amount: string;
  unit: "texts" | "percent";
  strategy: string;
  prune: boolean;
}

function initialSettings(pool: Pool, isCutting: boolean): Settings {
  const usual: Settings = {
    ...usualSettings(pool),
    amount: "20",
    unit: "texts",
    strategy: "auto",
    prune: isNearlyLabeled(pool),
  };
  return isCutting ? { ...usual, purpose: "train", amount: "10", unit: "percent" } : usual;
}

const start = (pool: Pool, settings: Settings) =>
  startSelection(pool.id, {
    ...pickOptions(settings),
    ...(settings.unit === "texts" ? { size: Number(settings.amount) } : { share: Number(settings.amount) / 100 }),
    strategy: settings.strategy as StrategyName,
    prune: (settings.prune && settings.purpose === "train") || undefined,
  });

export function Select({ pool, details }: { pool: Pool; details: string[] }) {
  const { form, job, submit, resultFitsForm } = useFormAndJob<"selection", Settings>(
    `selection ${pool.id}`,
    initialSettings(pool, details[0] === "train"),
    (settings) => start(pool, settings),
    // A colleague's selection is shown too, but not a person's batch or a check sample.
    () => latestSelection(pool.id, (result) => !result.reserved_until && result.purpose !== "check"),
  );
  const { values, bind } = form;
  const catalog = useLoad(getStrategies, []);
  const strategies = strategiesFor(pool, values.purpose, catalog.value?.strategies);
  const names = asChoices(strategies.map(({ name }) => name));
  const chosen = strategies.find(({ name }) => name === values.strategy);
  const limits = values.unit === "texts" ? { min: 1 } : { min: 0.001, max: 100, step: "any" };
  const pruneTick = values.purpose === "train" && <Tick label="Pick among the labeled texts" {...bind("prune")} />;

  return (
    <>
      <Card title="Select texts">
        <ActionForm submitLabel="Select" isBlocked={job.isBusy} action={submit}>
          <div class="fields">
            <PurposeFields pool={pool} form={form} />
            <TextField label="How many" type="number" required {...limits} {...bind("amount")} />
            <Menu label="Counted in" {...bind("unit")} choices={UNITS} />
          </div>
          <Menu label="Strategy" hint={chosen?.summary} {...bind("strategy")} choices={names} />
          <Failure error={catalog.error} retry={catalog.reload} />
          {isNearlyLabeled(pool) && pruneTick}
          <MoreOptions form={form}>{!isNearlyLabeled(pool) && pruneTick}</MoreOptions>
        </ActionForm>
        <JobProgress of={job} />
      </Card>
      {job.finished && <Picks key={job.finished.id} pool={pool} selection={job.finished} fitsForm={resultFitsForm} />}
    </>
  );
}
