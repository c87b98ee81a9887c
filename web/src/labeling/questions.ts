// What a labeling desk works with, and what it needs from the service.

import type { Label } from "../api/types";

export interface Question {
  id: string;
  text: string;
  /** Sent back with the answer, so that it cannot land on wording that the person never saw. */
  version?: number | undefined;
  guess?: Label | null;
  confidence?: number | null;
  /** The wording that an answer was refused for, if the text has been edited since. */
  formerText?: string;
}

export interface Answered {
  question: Question;
  /** Null for a skip. */
  label: Label | null;
}

/** Why a person gets no texts. */
export type Halt = "done" | "found" | "held" | "second_look" | "ties" | "waiting";

/** The others pass when a colleague has done their part. */
export const isEnd = (halt: Halt) => halt === "done" || halt === "found";

export interface Batch {
  /** All that the service holds for this desk, in the order in which to read them. */
  ids: string[];
  /** Those of them that the desk does not have yet. */
  questions: Question[];
  /** What it means if there are none. */
  halt: Halt;
}

export interface Supply {
  /** `inHand` has the texts that the desk has already, and that have no saved answer. */
  nextBatch(inHand: ReadonlySet<string>): Promise<Batch>;
  /** What this person answered last, in any browser. The newest comes first. */
  earlierAnswers(): Promise<Answered[]>;
  /** The text as it is now, unless it was deleted. */
  reread(id: string): Promise<Question | undefined>;
  giveBack(): void;
}
