// What the answers on a text add up to.

import type { Item, Label } from "../api/types";
import { classesOf } from "../wording/format";

type Answered = Pick<Item, "label" | "annotations">;

/** The same for two labels that name the same classes, in any order. */
export const labelKey = (label: Label | null) => (label === null ? null : JSON.stringify(classesOf(label).sort()));

export const isSameLabel = (one: Label | null, other: Label | null) => labelKey(one) === labelKey(other);

/** The final answer that gives the text its label, if there is one. */
export const finalAnswer = ({ label, annotations }: Answered) =>
  annotations.filter((answer) => answer.final && isSameLabel(answer.label, label)).at(-1);

export function isDisputed(item: Answered): boolean {
  const labels = new Set(item.annotations.map((answer) => labelKey(answer.label)));
  return labels.size > 1 && !finalAnswer(item);
}

/** No answer has more votes than every other, so the text's label is only the one that came last. */
export function isTied(item: Answered): boolean {
  const keys = item.annotations.map((answer) => labelKey(answer.label));
  const votes = [...new Set(keys)].map((key) => keys.filter((other) => other === key).length);
  const [most, nextMost] = votes.toSorted((one, other) => other - one);
  return isDisputed(item) && most === nextMost;
}

export const answerBy = ({ annotations }: Answered, name: string) =>
  annotations.find((answer) => answer.annotator === name);

/** A job's result has the names that the classes had when it ran. */
export const stillExists = (label: Label, classes: string[]) =>
  classesOf(label).every((name) => classes.includes(name));
