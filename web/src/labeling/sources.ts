// Where the texts on a labeling desk come from.

import { isRefusal } from "../api/client";
import { getHistory, getItems, inGroups, isOpen } from "../api/items";
import { finish, getJob, startSelection } from "../api/jobs";
import { getChecks } from "../api/pools";
import type { Item, Label, Schemas, SelectionResult } from "../api/types";
import { inTurn } from "../state/person";

const BATCH_SIZE = 20;
// When finding, each answer changes what is likeliest, so batches are small.
const FINDING_BATCH_SIZE = 10;
const CHECKS_TO_CHOOSE_FROM = 60;
const CHECKS_IN_HAND = 3;
const EARLIER_ANSWERS = 20;

export interface Question {
  id: string;
  text: string;
  guess?: Label | null;
  confidence?: number | null;
}

export interface Answered {
  question: Question;
  /** Null for a skip. */
  label: Label | null;
  /** It was given as the last word, and stays that if it is changed. */
  final?: boolean;
}

export interface Batch {
  questions: Question[];
  result?: SelectionResult;
  /** With this many texts left, the next ones are asked for. */
  refillAt?: number;
}

/** Gives the next texts. `seen` has the ids that the desk already has, and `heldCount` of them have no saved answer. */
export type Source = (seen: ReadonlySet<string>, heldCount: number) => Promise<Batch>;

/** A text that has a label gets no guess. The model may have learned that label, and a second opinion is blind. */
function withGuesses(items: Item[], picks: Schemas["Pick"][]): Question[] {
  return items.map(({ id, text, label }) => {
    const pick = label === null ? picks.find((each) => each.id === id) : undefined;
    return { id, text, guess: pick?.predicted_label, confidence: pick?.confidence };
  });
}

/** The service gives a person's open batch back first, so the request is larger by that much. */
export function selections(poolId: string, options: Schemas["SelectionOptions"]): Source {
  const batchSize = options.purpose === "find" ? FINDING_BATCH_SIZE : BATCH_SIZE;
  return async (seen, heldCount) => {
    try {
      const request = { ...options, size: batchSize + heldCount };
      const { result } = await inTurn(() => startSelection(poolId, request).then(finish<"selection">));
      // From a file that came fully labeled, the service picks labeled texts.
      if (result.warnings.some(({ code }) => code === "already_labeled")) return { questions: [] };
      const newIds = result.ids.filter((id) => !seen.has(id));
      return { questions: withGuesses(await getItems(poolId, newIds), result.items), result };
    } catch (error) {
      if (isRefusal(error, "pool_used_up")) return { questions: [] };
      throw error;
    }
  };
}

async function firstOpen(poolId: string, ids: string[]): Promise<Item[]> {
  for (const group of inGroups(ids)) {
    const open = (await getItems(poolId, group)).filter(isOpen);
    if (open.length > 0) return open;
  }
  return [];
}

function shuffled(ids: string[]): string[] {
  const ranked = ids.map((id) => ({ id, rank: Math.random() }));
  return ranked.toSorted((one, other) => one.rank - other.rank).map(({ id }) => id);
}

export function picksOf(poolId: string, jobId: string): Source {
  return async (seen) => {
    const { result } = await finish<"selection">(await getJob(jobId));
    const newIds = result.ids.filter((id) => !seen.has(id));
    return { questions: withGuesses(await firstOpen(poolId, newIds), result.items) };
  };
}

/**
 * Checks measure the model, so its guess is not shown. They are not reserved. Each desk takes very few at a time, at
 * random from the next ones, so that two people rarely read the same.
 */
export function checks(poolId: string): Source {
  return async (seen, heldCount) => {
    const { items } = await getChecks(poolId, CHECKS_TO_CHOOSE_FROM + heldCount);
    const newIds = items.map(({ id }) => id).filter((id) => !seen.has(id));
    const open = await firstOpen(poolId, shuffled(newIds));
    return { questions: open.slice(0, Math.max(1, CHECKS_IN_HAND - heldCount)), refillAt: 1 };
  };
}

/** What this person answered last, in any browser. The newest comes first. */
export async function earlierAnswers(poolId: string, annotator: string): Promise<Answered[]> {
  const history = await getHistory(poolId, { annotator, limit: EARLIER_ANSWERS });
  const items = await getItems(poolId, [...new Set(history.rows.map((change) => change.id))]);
  return items.flatMap(({ id, text, split, annotations }): Answered[] => {
    const own = annotations.find((annotation) => annotation.annotator === annotator);
    return own || split === "skipped" ? [{ question: { id, text }, label: own?.label ?? null, final: own?.final }] : [];
  });
}
