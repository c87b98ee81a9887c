// What the answers on a text add up to.

import type { Item, Label } from "../api/types";
import { classesOf } from "../wording/format";

type Answered = Pick<Item, "label" | "annotations">;

const keyOf = (label: Label | null) => (label === null ? null : JSON.stringify(classesOf(label).sort()));

export const isSameLabel = (one: Label | null, other: Label | null) => keyOf(one) === keyOf(other);

/** The final answer that gives the text its label, if there is one. */
export const finalAnswer = ({ label, annotations }: Answered) =>
  annotations.filter((answer) => answer.final && isSameLabel(answer.label, label)).at(-1);

export function isDisputed(item: Answered): boolean {
  const labels = new Set(item.annotations.map((answer) => keyOf(answer.label)));
  return labels.size > 1 && !finalAnswer(item);
}

export const answerBy = ({ annotations }: Answered, name: string) =>
  annotations.find((answer) => answer.annotator === name);

/** A job's result has the names that the classes had when it ran. */
export const stillExists = (label: Label, classes: string[]) =>
  classesOf(label).every((name) => classes.includes(name));
