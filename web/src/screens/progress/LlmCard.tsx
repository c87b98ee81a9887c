import { useEffect, useState } from "preact/hooks";
import { askLlm, estimateLlm, isUnderWay, latestLlmRun } from "../../api/llm";
import { getStrategies } from "../../api/pools";
import type { Pool, Schemas } from "../../api/types";
import { ActionForm, Button } from "../../components/actions";
import { TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { Failure } from "../../components/notices";
import { useLoad } from "../../state/useLoad";
import { counted } from "../../wording/format";
import type { Account } from "./account";
import { LlmSpending } from "./LlmSpending";
import { expense, suggestedLimit } from "./spending";

const LOOK_AGAIN_MS = 1000;

type Llm = Schemas["Llm"];
type Estimate = Schemas["SuggestionsResult"];

export function LlmCard(account: Account) {
  const llm = useLoad(getStrategies, []).value?.llm;
  return llm ? <Asking {...account} llm={llm} /> : null;
}

function Asking({ pool, progress, llm }: Account & { llm: Llm }) {
  const latest = useLoad(() => latestLlmRun(pool.id), [pool.revision]);
  const run = latest.value;
  const isRunning = Boolean(run && isUnderWay(run));

  useEffect(() => {
    if (!isRunning || !latest.isCurrent) return;
    const timer = setTimeout(latest.reload, LOOK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [run, latest.isCurrent]);

  const hasClasses = pool.classes.length >= (pool.multi_label ? 1 : 2);
  const canHelp = hasClasses && !progress.done;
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
        <Offer key={`${run?.id} ${pool.counts.items}`} pool={pool} llm={llm} onSent={latest.reload} />
      )}
    </Card>
  );
}

interface OfferProps {
  pool: Pool;
  llm: Llm;
  onSent: () => void;
}

/** The estimate comes first, so nothing is sent by someone who has not seen it. */
function Offer({ pool, llm, onSent }: OfferProps) {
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
