// The model's and the people's quality. Each figure comes with its range, and with what it rests on.

import type { PoolProgress, Schemas } from "../../api/types";
import { counted, percent } from "../../wording/format";
import { likelyRange, type PoolStatus } from "./status";

export interface Measure {
  name: string;
  value: string;
  meaning: string;
}

type Interval = Schemas["Interval"];

/** Near the ends a digit more is shown, so that "rarely" does not read as "never". */
const rate = (fraction: number) => percent(fraction, fraction < 0.01 || fraction > 0.99 ? 1 : 0);

/** What nothing measures is left out. */
export function measuresOf({ pool, progress }: PoolStatus): Measure[] {
  const modelName = pool.multi_label ? "The model’s guess is fully right" : "The model’s guess is right";
  return [
    ...measure(modelName, progress.accuracy, "label", accuracyNote(progress)),
    ...measure("Suggestions agree with people", progress.suggestion_agreement, "label"),
    ...measure(
      "A person’s answer is wrong",
      progress.people_error,
      "twice-read text",
      "A mistake that everyone makes is not seen.",
    ),
    ...measure(
      progress.done ? "Wrong labels in all" : "Wrong labels so far",
      progress.total_error,
      "label",
      "This counts people’s and the model’s.",
    ),
  ];
}

/** When the pool is done, the guesses that people have replaced leave the figure, and so it rises. */
function accuracyNote({ stage, counts }: PoolProgress): string {
  if (stage === "teach" || stage === "check") return "This is rough until the random sample has been labeled.";
  if (counts.open === 0 && counts.model > 0)
    return "This is of the texts that were left to it, which are the easier ones.";
  return "This counts all its guesses, also the unsure ones that people replace.";
}

function measure(name: string, interval: Interval | null, evidence: string, note = ""): Measure[] {
  if (!interval || interval.estimate === null) return [];
  const basis = `Probably ${likelyRange(interval, rate)}, going by ${counted(interval.items, evidence)}.`;
  return [{ name, value: rate(interval.estimate), meaning: `${basis} ${note}`.trim() }];
}
