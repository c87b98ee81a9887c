// What the LLM costs. That is money where the operator has given its prices, and tokens otherwise.

import type { Schemas } from "../../api/types";
import { counted } from "../../wording/format";

type Result = Schemas["SuggestionsResult"];

/** An estimate knows nothing of failures, or of a model's reasoning. */
const HEADROOM = 2;
/** A request only goes while the limit has room for the most that it could cost, which is many usual ones. */
const SPARE_TEXTS = 20;

const tokensOf = ({ tokens }: Result) => (tokens.input ?? 0) + (tokens.output ?? 0);

/** The prices name no currency. A small amount keeps its digits, so that it never reads as nothing. */
export function money(amount: number): string {
  const digits =
    amount < 0.1 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return amount.toLocaleString("en", digits);
}

export function expense(result: Result): string {
  const tokens = counted(tokensOf(result), "token");
  return result.cost === null ? tokens : `${tokens}, costing ${money(result.cost)}`;
}

/** A round number with room above the estimate. */
export function suggestedLimit(estimate: Result): number {
  const forOneText = (estimate.cost || tokensOf(estimate)) / estimate.suggested;
  const wanted = forOneText * (HEADROOM * estimate.suggested + SPARE_TEXTS);
  const unit = 10 ** Math.floor(Math.log10(wanted));
  return Number((Math.ceil(wanted / unit) * unit).toPrecision(2));
}

/** Null for a job that a program has limited by its number of texts alone. */
export function limitOf(result: Result): { words: string; spent: number } | null {
  if (result.max_cost) return { words: money(result.max_cost), spent: (result.cost ?? 0) / result.max_cost };
  if (result.max_tokens)
    return { words: counted(result.max_tokens, "token"), spent: tokensOf(result) / result.max_tokens };
  return null;
}
