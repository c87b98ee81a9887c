// The sentences in which Progress tells how a pool stands.

import type { Pool, PoolProgress, Schemas } from "../../api/types";
import { count, counted, exactPercent, percent } from "../../wording/format";

export interface PoolStatus {
  pool: Pool;
  progress: PoolProgress;
}

type Counts = PoolProgress["counts"];

export type FullGoal = Required<Schemas["Goal"]>;

/** A request may leave out any part of a goal, but the service answers with all of it. */
export const goalOf = (pool: Pool) => pool.goal as FullGoal;

/** A bound is rounded up, so that it never promises more than was shown. */
const boundPercent = (fraction: number) => percent(Math.ceil(fraction * 1000 - 1e-9) / 1000, 1);

export const textCount = ({ human, model, open }: Counts) => human + model + open;

export function goalSentence(goal: FullGoal): string {
  const budget = goal.max_answers ? ` People give at most ${counted(goal.max_answers, "answer")}.` : "";
  if (goal.max_error === 0) return `Every text gets a label, and the model may get none wrong.${budget}`;
  return `Every text gets a label, and the model may get at most ${exactPercent(goal.max_error)} of the texts wrong.${budget}`;
}

export function guaranteeSentence(counts: Counts, errorBound: number, confidence: number): string {
  if (counts.model === 0) return "Every label is a person’s, so none can be a mistake of the model.";
  const texts = textCount(counts);
  const mostWrong = Math.round(errorBound * texts);
  const claim =
    mostWrong === 0
      ? `none of the ${count(texts)} texts wrong`
      : `at most ${count(mostWrong)} of the ${count(texts)} texts wrong, which is ${boundPercent(errorBound)}`;
  return `You can be ${exactPercent(confidence)} sure that the model got ${claim}.`;
}

export function guaranteeTerms({ second_looks, loops }: Schemas["Guarantee"]): string {
  const who = second_looks ? "the first two people asked would both" : "the person asked would";
  const terms = `“Wrong” means that ${who} have given another label. People’s own mistakes are not counted.`;
  if (loops === "one") return terms;
  return `${terms} Texts were added and finished later, and that certainty holds for each lot by itself.`;
}

export function likelyRange({ low, high }: { low: number; high: number }, format: (value: number) => string): string {
  return format(low) === format(high) ? format(low) : `${format(low)} to ${format(high)}`;
}

export function searchVerdict(search: Schemas["Recall"]): string {
  if (search.unread === 0) return "No text is left to read.";
  const claim = `at least ${exactPercent(search.target)} of them have been found`;
  if (search.reached) return `You can stop. You can be ${exactPercent(search.confidence)} sure that ${claim}.`;
  const reading = counted(search.more_to_read, "more text");
  return `Keep reading. If no more turn up, it takes about ${reading} to show that ${claim}.`;
}
