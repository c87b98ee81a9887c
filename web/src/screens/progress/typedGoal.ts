// A goal as it stands in a form, where its fractions are percentages.

import type { Schemas } from "../../api/types";
import type { FullGoal } from "./status";

interface TypedGoal {
  maxError: string;
  confidence: string;
  maxAnswers: string;
}

/** Without the rounding, 7% would come back as 7.000000000000001. */
const tidied = (number: number) => Number(number.toPrecision(12));

export function typedGoal(goal: FullGoal): TypedGoal {
  return {
    maxError: String(tidied(100 * goal.max_error)),
    confidence: String(tidied(100 * goal.confidence)),
    maxAnswers: String(goal.max_answers ?? ""),
  };
}

/** Only what was edited is sent, so that a colleague's change to another field stays. */
export function goalChanges({ maxError, confidence, maxAnswers }: Partial<TypedGoal>): Schemas["Goal"] {
  const changes: Schemas["Goal"] = {};
  if (maxError !== undefined) changes.max_error = tidied(Number(maxError) / 100);
  if (confidence !== undefined) changes.confidence = tidied(Number(confidence) / 100);
  if (maxAnswers !== undefined) changes.max_answers = maxAnswers === "" ? null : Number(maxAnswers);
  return changes;
}
