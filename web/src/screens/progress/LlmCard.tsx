import { useEffect, useState } from "preact/hooks";
import { isUnderWay } from "../../api/jobs";
import { askLlm, estimateLlm, latestLlmRun } from "../../api/llm";
import { getStrategies } from "../../api/pools";
import type { Pool, Schemas } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { Failure } from "../../components/notices";
import { hasEnoughClasses } from "../../labeling/classLines";
import { useLoad } from "../../state/useLoad";
import { counted } from "../../wording/format";
import { LlmSpending } from "./LlmSpending";
import { expense, suggestedLimit } from "./spending";
import type { PoolStatus } from "./status";

const LOOK_AGAIN_MS = 1000;

type Llm = Schemas["Llm"];
type Estimate = Schemas["SuggestionsResult"];

export function LlmCard(status: PoolStatus) {
  const llm = useLoad(getStrategies, []).value?.llm;
  return llm ? <Asking {...status} llm={llm} /> : null;
}

function Asking({ pool, progress, llm }: PoolStatus & { llm: Llm }) {
  const latest = useLoad(() => latestLlmRun(pool.id), [pool.revision]);
  const run = latest.value;
  const isRunning = Boolean(run && isUnderWay(run));

  useEffect(() => {
    if (!isRunning || !latest.isCurrent) return;
    const timer = setTimeout(latest.reload, LOOK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [run, latest.isCurrent]);

  const canHelp = hasEnoughClasses(pool) && !progress.done;
  if (!canHelp && !run) return null;
  return (
    <Card title="Help from an LLM">
      <p>
        <bdi>{llm.model}</bdi> at <strong>{llm.host}</strong> can suggest labels. Where they are good, people have less
        to read. The guarantee holds either way.
      </p>
      <Failure error={latest.error} retry={latest.reload} />
      {run && <LlmSpending run={run} />}
      {run !== undefined && !isRunning && canHelp && (
        <SendForm key={`${run?.id} ${pool.counts.items}`} pool={pool} llm={llm} onSent={latest.reload} />
      )}
    </Card>
  );
}

interface SendFormProps {
  pool: Pool;
  llm: Llm;
  onSent: () => void;
}

/** The estimate comes first, so nothing is sent by someone who has not seen it. */
function SendForm({ pool, llm, onSent }: SendFormProps) {
  const [estimate, setEstimate] = useState<Estimate | null>(null);
  const [typedLimit, setTypedLimit] = useState<string | null>(null);
  if (!estimate) return <Button action={() => estimateLlm(pool.id).then(setEstimate)}>Estimate the cost</Button>;
  if (estimate.suggested === 0) return <p>Every text has a label or a suggestion, so there is nothing to ask.</p>;

  const isInMoney = Boolean(estimate.cost);
  const limit = typedLimit ?? String(suggestedLimit(estimate));

  async function send() {
    await askLlm(pool.id, isInMoney ? { max_cost: Number(limit) } : { max_tokens: Number(limit) });
    setEstimate(null); // A second press must not spend the limit again.
    onSent();
  }

  return (
    <>
      <p class="notice">
        Sending {counted(estimate.suggested, "text")} takes about {expense(estimate)}. A model that reasons can take
        many times that. The texts, the classes, the guidelines and a few labeled examples go to {llm.host}.
      </p>
      <ActionForm isRow submitLabel="Send the texts" action={send}>
        <TextField
          label={isInMoney ? "Most to spend, in your prices’ currency" : "Most tokens to spend"}
          type="number"
          required
          min={isInMoney ? 1e-6 : 1}
          step={isInMoney ? "any" : 1}
          value={limit}
          onChange={setTypedLimit}
        />
      </ActionForm>
    </>
  );
}
