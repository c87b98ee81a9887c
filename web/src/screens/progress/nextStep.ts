// What is going on in a pool that is not done, and what the link to Label then offers.

import type { PoolProgress } from "../../api/types";

export interface NextStep {
  now: string;
  /** Null where labeling would not help. */
  link: string | null;
}

const NOW: Record<PoolProgress["stage"], string> = {
  teach: "People’s answers are teaching the model.",
  check: "People are labeling a random sample, which shows how far the model can be trusted.",
  close: "People are labeling the last texts, which cannot be left to the model.",
  done: "The pool is done.",
};

export function nextStepOf({ stage, answers, answers_left: left, ties }: PoolProgress): NextStep {
  if (left.high === 0) {
    return { now: "Every answer is in. All that is left is for the model to label the rest.", link: "Finish the pool" };
  }
  if (stage === "close" && left.high === ties) {
    return {
      now: "Only tied answers are left. A reviewer, or someone who has not read those texts, settles them.",
      link: null,
    };
  }
  return { now: NOW[stage], link: answers > 0 ? "Go on labeling" : "Start labeling" };
}
