// How a pool stands, in the few words that its header and the labeling desk have room for.

import type { PoolProgress } from "../api/types";
import { count, counted, percent } from "./format";

/** A pool with a class to find is done when the search is, though most of its texts have no label. */
export const isGoalMet = ({ done, search }: PoolProgress) => (search ? search.reached : done);

export function standing({ done, search, counts: { human, model, open } }: PoolProgress): string {
  if (search) return `${search.reached ? "Done: " : ""}${count(search.found)} found, ${count(search.unread)} unread`;
  if (human + model + open === 0) return "No text to label";
  if (done) return `Done: ${counted(human + model, "text")} labeled`;
  if (open === 0) return `${counted(human + model, "text")} labeled, but not done yet`;
  return `${count(human + model)} of ${count(human + model + open)} labeled`;
}

export interface WorkLeft {
  headline: string;
  remark: string;
  /** Null where the forecast moves too much for a bar. */
  shareDone: number | null;
}

/** Labels that came with a file are work done too. Those of a finished lot are not part of the new work. */
export const labelsAtHand = ({ completion, counts }: PoolProgress) => (completion ? 0 : counts.human);

/** Null once nothing is left. */
export function workLeft(progress: PoolProgress): WorkLeft | null {
  const { search, answers_left: left } = progress;
  if (isGoalMet(progress)) return null;
  if (search) {
    return {
      headline: `About ${counted(search.more_to_read, "text")} to go`,
      remark: `That many with no find would show that ${percent(search.target)} are found. A find changes the number.`,
      shareDone: null,
    };
  }
  if (left.high === 0) return null;
  const isExact = left.low === left.high;
  const workDone = Math.max(progress.answers, labelsAtHand(progress));
  const range = isExact ? "" : `Probably ${count(left.low)} to ${count(left.high)}. `;
  return {
    headline: `${isExact ? "" : "About "}${counted(left.estimate, "answer")} to go`,
    remark: `${range}That is for everyone who labels this pool.`,
    shareDone: workDone / (workDone + Math.max(left.estimate, 1)),
  };
}
