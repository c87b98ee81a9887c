import { getRounds } from "../../api/pools";
import type { Pool, Schemas } from "../../api/types";
import { Card, Figures } from "../../components/figures";
import { LoadStatus } from "../../components/notices";
import { useLoad } from "../../state/useLoad";
import { count, percent } from "../../wording/format";
import { ClassMix } from "./ClassMix";
import { Finding } from "./Finding";
import { NextStep, useProgress } from "./NextStep";
import { QualityChart } from "./QualityChart";

export function Progress({ pool }: { pool: Pool }) {
  return (
    <>
      {pool.target ? <Finding pool={pool} target={pool.target} /> : <Learning pool={pool} />}
      <ClassMix pool={pool} />
    </>
  );
}

function Learning({ pool }: { pool: Pool }) {
  const progress = useProgress(pool);
  const loading = useLoad(() => getRounds(pool.id), [pool.version]);
  const rounds = loading.value?.rounds ?? [];
  return (
    <>
      <NextStep pool={pool} loading={progress} />
      <Card title="Quality against labels">
        <LoadStatus of={loading} />
        {loading.value && <Quality pool={pool} rounds={rounds.filter((round) => round.estimated_macro_f1 !== null)} />}
      </Card>
    </>
  );
}

function Quality({ pool, rounds }: { pool: Pool; rounds: Schemas["Round"][] }) {
  const last = rounds.at(-1);
  if (!last) return <p class="soft">The curve starts once a few batches are labeled.</p>;

  const { accuracy } = last;
  const accuracyName = pool.multi_label ? "Fully right" : "Accuracy";
  return (
    <>
      <Figures
        of={{
          [accuracyName]: percent(last.estimated_accuracy),
          "Macro-F1": percent(last.estimated_macro_f1),
          "Labels learned from": count(last.labels),
          "Measured on": count(last.estimate_items),
        }}
      />
      <QualityChart rounds={rounds} accuracyName={accuracyName} />
      <p class="soft">
        {accuracy && `The true accuracy is likely between ${percent(accuracy.low)} and ${percent(accuracy.high)}. `}
        {last.estimate_biased &&
          "This is measured on picked texts, which differ from the rest and are often harder. A random sample gives the true figure."}
      </p>
    </>
  );
}
