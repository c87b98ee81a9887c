// A search for wrong labels is a picture of the past. This says what is left of it today.

import type { Item, Label } from "../../api/types";
import { finalAnswer, isSameLabel } from "../../items/answers";
import { count, counted } from "../../wording/format";

/** A suspect needs nobody once it is settled, has lost its label, or has got the one that the model gave it. */
export function isStillSuspect(item: Pick<Item, "label" | "annotations">, guess: Label): boolean {
  return item.label !== null && !finalAnswer(item) && !isSameLabel(item.label, guess);
}

interface Tally {
  /** The labels that were looked at. */
  audited: number;
  suspects: number;
  /** The suspects that the result names, which may be only the first. */
  listed: number;
  waiting: number;
}

export function suspectsSentence({ audited, suspects, listed, waiting }: Tally): string {
  const labels = counted(audited, "label");
  if (suspects === 0) return `The model doubted none of ${labels}.`;
  const found = `The model doubted ${count(suspects)} of ${labels}.`;
  if (suspects === listed) {
    return `${found} ${waiting > 0 ? counted(waiting, "is", "are") : "None is"} left to review.`;
  }
  const part = `the first ${count(listed)}`;
  if (waiting === 0) return `${found} None of ${part} is left, so look again for the rest.`;
  return `${found} Of ${part}, ${counted(waiting, "is", "are")} left to review.`;
}
