import { latestJob, startEvaluation } from "../../api/jobs";
import { getStrategies } from "../../api/pools";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { Menu, TextField, Tick, Ticks } from "../../components/fields";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Failure, OtherSettingsNote } from "../../components/notices";
import { Report } from "../../components/Report";
import { useFormAndJob } from "../../state/useFormAndJob";
import { useLoad } from "../../state/useLoad";
import { MODEL_KINDS, MoreOptions, PurposeFields } from "./PickFields";
import {
  isNearlyLabeled,
  lacksTarget,
  type PickSettings,
  pickOptions,
  type StrategyName,
  strategiesFor,
  usualSettings,
} from "./pickSettings";

interface Settings extends PickSettings {
  strategies: string[];
  sizes: string;
  repeats: string;
  tolerance: string;
  roundSize: string;
  initialLabels: string;
  simulate: boolean;
  trainedKind: Exclude<PickSettings["modelKind"], "auto"> | "";
}

/** Empty values are left to the service. */
const UNSET = {
  strategies: [],
  sizes: "",
  repeats: "",
  tolerance: "",
  roundSize: "",
  initialLabels: "",
  trainedKind: "" as const,
};

const TRAINED_KINDS = [["", "Automatic"], ...MODEL_KINDS] as const;

const numberIn = (text: string) => (text ? Number(text) : undefined);

function initialSettings(pool: Pool): Settings {
  const usual = { ...usualSettings(pool), ...UNSET };
  if (isNearlyLabeled(pool) && usual.purpose === "label") return { ...usual, purpose: "train", simulate: false };
  // An unlabeled pick would have no label to reveal.
  return { ...usual, simulate: pool.counts.unlabeled > 0 };
}

/** The service prunes unasked only where no label is missing. */
const cutsAroundBlanks = (pool: Pool, settings: Settings) =>
  settings.purpose === "train" && !settings.simulate && isNearlyLabeled(pool);

const start = (pool: Pool, settings: Settings) =>
  startEvaluation(pool.id, {
    ...pickOptions(pool, settings),
    strategies: settings.strategies.length > 0 ? (settings.strategies as StrategyName[]) : undefined,
    sizes: settings.sizes.match(/\d+/g)?.map(Number),
    repeats: numberIn(settings.repeats),
    round_size: numberIn(settings.roundSize),
    initial_labels: numberIn(settings.initialLabels),
    design: "auto",
    simulate: settings.simulate || undefined,
    prune: cutsAroundBlanks(pool, settings) || undefined,
    tolerance: settings.tolerance ? Number(settings.tolerance) / 100 : undefined,
    successor: settings.trainedKind ? { kind: settings.trainedKind } : undefined,
  });

export function TestPicks({ pool }: { pool: Pool }) {
  const { form, job, submit, resultFitsForm } = useFormAndJob<"evaluation", Settings>(
    `evaluation ${pool.id}`,
    initialSettings(pool),
    (settings) => start(pool, settings),
    () => latestJob(pool.id, "evaluation"),
  );
  const { values, bind } = form;
  const catalog = useLoad(getStrategies, []);
  const usable = strategiesFor(pool, values.purpose, catalog.value?.strategies);
  const strategies =
    catalog.value?.strategies.filter((each) => usable.includes(each) || values.strategies.includes(each.name)) ?? [];
  const hasLabels = pool.counts.labeled > 0;
  const optional = { type: "number", min: 1, placeholder: "Automatic" } as const;

  return (
    <>
      <Card title="Do the picks beat random?">
        <p class="soft">
          One model learns from picked texts, one from random ones, and your other labels measure both. On a labeled
          set, this also shows how much you can drop.{" "}
          {hasLabels ? "It can take some minutes." : "No text has a label yet."}
        </p>
        <ActionForm
          submitLabel="Run the test"
          isBlocked={job.isBusy || !hasLabels || lacksTarget(pool, values)}
          action={submit}
        >
          <div class="fields">
            <PurposeFields pool={pool} form={form} />
            {values.purpose === "train" && (
              <TextField
                label="Points you can spare"
                hint="Of accuracy, out of 100"
                type="number"
                min={0.1}
                max={50}
                step="any"
                placeholder="1"
                {...bind("tolerance")}
              />
            )}
          </div>
          <MoreOptions form={form}>
            <Tick label="Replay on the labeled texts" {...bind("simulate")} />
            <details>
              <summary>Strategies: {values.strategies.join(", ") || "the usual ones"}</summary>
              <Ticks
                label="Compare with random"
                {...bind("strategies")}
                choices={strategies.map(({ name, summary }) => [name, `${name}: ${summary}`])}
              />
            </details>
            <Failure error={catalog.error} retry={catalog.reload} />
            <div class="fields">
              <TextField
                label="Numbers of picks"
                placeholder="Automatic"
                pattern="\s*(\d+(,?\s+|,(?!\d{3}\b))?)*"
                title="Such as 50, 100, 2000"
                {...bind("sizes")}
              />
              <TextField label="Repeats" {...optional} {...bind("repeats")} />
              <Menu label="Model to train on the picks" {...bind("trainedKind")} choices={TRAINED_KINDS} />
              <TextField label="Picks in a round" {...optional} {...bind("roundSize")} />
              <TextField label="Labels to start from" {...optional} {...bind("initialLabels")} />
            </div>
          </MoreOptions>
        </ActionForm>
        <JobProgress of={job} />
      </Card>
      {job.finished && (
        <Card title="Report">
          {!resultFitsForm && <OtherSettingsNote />}
          <Report key={job.finished.id} jobId={job.finished.id} title="Evaluation report" />
        </Card>
      )}
    </>
  );
}
