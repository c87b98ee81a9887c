// The kinds of work that the Label tab does. The address names one: #POOL/label/KIND/JOB.

import type { Pool } from "../../api/types";
import { checks, picksOf, type Source, selections } from "../../labeling/sources";

export interface Task {
  title: string;
  whenDone: string;
  nextTab: [path: string, words: string];
  source: (annotator: string, overlap: number) => Source;
  takesOverlap?: boolean;
}

export function taskOf(pool: Pool, [kind, jobId = ""]: string[]): Task {
  switch (kind) {
    case "finish":
      return {
        title: "Finishing the pool",
        whenDone: "Nothing is left for you.",
        nextTab: ["finish", "See how the pool stands"],
        source: (annotator) => selections(pool.id, { annotator, purpose: "finish" }),
      };
    case "checks":
      return {
        title: "The check sample",
        whenDone: "Every check has an answer.",
        nextTab: ["finish", "Choose the error rate"],
        source: () => checks(pool.id),
      };
    case "open":
      return {
        title: "What the model left open",
        whenDone: "Nothing is left for you. Finish shows any checks, added texts or colleagues’ batches that remain.",
        nextTab: ["finish", "Download the labels"],
        source: (annotator) => selections(pool.id, { annotator, completion: jobId }),
      };
    case "picks":
      return {
        title: "Your selection",
        whenDone: "Every pick has an answer.",
        nextTab: ["select", "Back to the selection"],
        source: () => picksOf(pool.id, jobId),
      };
    default:
      return pool.target ? finding(pool, pool.target) : labeling(pool);
  }
}

const NOTHING_LEFT =
  "No text is left for you. The rest are labeled, skipped, repeated, drawn as checks or held by others.";

function labeling(pool: Pool): Task {
  return {
    title: "The texts that teach the model most",
    whenDone: NOTHING_LEFT,
    nextTab: ["finish", "Finish and download"],
    source: (annotator, overlap) => selections(pool.id, { annotator, overlap, purpose: "label" }),
    takesOverlap: true,
  };
}

function finding(pool: Pool, target: string): Task {
  return {
    title: `The texts that are likeliest to be “${target}”`,
    whenDone: NOTHING_LEFT,
    nextTab: ["progress", "See what was found"],
    source: (annotator) => selections(pool.id, { annotator, purpose: "find", target }),
  };
}
