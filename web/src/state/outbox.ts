// Answers on their way to the service. Nobody waits for a save, and none is lost to a failed request or a reload.

import { effect, signal } from "@preact/signals";
import { isRefusal, isStale, isWorthRetrying, pause } from "../api/client";
import { putLabel } from "../api/items";
import type { LabelEntry, Pool } from "../api/types";
import { shortened } from "../wording/format";
import { explain } from "../wording/messages";
import { can } from "./me";
import { acceptPool } from "./pool";
import { dismiss, showError, showWarning, type Toast } from "./toasts";

const RETRY_MS = 2000;
/** An answer on which the service itself keeps failing must not hold up the later ones. */
const TRIES_AFTER_A_FAULT = 10;
const EXCERPT_LENGTH = 40;

export interface UnsavedAnswer {
  poolId: string;
  entry: LabelEntry;
  /** The start of the text, to say which answer was refused. */
  excerpt: string;
}

export const unsaved = signal<UnsavedAnswer[]>(JSON.parse(sessionStorage.getItem("unsaved") ?? "[]"));
/** Why the oldest answer could not be saved yet. */
export const saveTrouble = signal<string | null>(null);
export const lastRefused = signal<{ answer: UnsavedAnswer; refusal: unknown } | null>(null);

/** By item: the message that its answer was refused, which goes when a later answer is saved. */
const refusalToasts = new Map<string, Toast>();
/** By item: the pool version in which this tab's last answer was saved. */
const savedIn = new Map<string, number>();
let sending: Promise<void> | null = null;

const itemOf = ({ poolId, entry }: UnsavedAnswer) => `${poolId} ${entry.id}`;

/** A correction has seen the answer that this tab gave before. It has not seen one from another tab. */
function knowingOwnAnswer(answer: UnsavedAnswer): UnsavedAnswer {
  const version = savedIn.get(itemOf(answer)) ?? 0;
  return version > (answer.entry.seen ?? 0) ? { ...answer, entry: { ...answer.entry, seen: version } } : answer;
}

export function postAnswer(poolId: string, { text }: { text: string }, entry: LabelEntry): void {
  const answer = knowingOwnAnswer({ poolId, entry, excerpt: shortened(text, EXCERPT_LENGTH) });
  unsaved.value = [...unsaved.value, answer];
  void allSaved();
}

export function allSaved(): Promise<void> {
  if (unsaved.peek().length > 0) sending ??= sendInOrder();
  return sending ?? Promise.resolve();
}

async function sendInOrder(): Promise<void> {
  for (let answer = unsaved.peek()[0]; answer; answer = unsaved.peek()[0]) {
    await deliver(answer);
    saveTrouble.value = null;
    unsaved.value = unsaved.value.slice(1).map(knowingOwnAnswer);
  }
  sending = null;
}

async function deliver(answer: UnsavedAnswer): Promise<void> {
  let faults = 0;
  while (true) {
    try {
      return noteSaved(answer, await putLabel(answer.poolId, answer.entry));
    } catch (refusal) {
      if (isRefusal(refusal, "internal_error")) faults++;
      if (faults > TRIES_AFTER_A_FAULT || !isWorthRetrying(refusal)) return noteRefused(answer, refusal);
      saveTrouble.value = explain(refusal);
      await pause(RETRY_MS);
    }
  }
}

function noteSaved(answer: UnsavedAnswer, pool: Pool): void {
  acceptPool(pool);
  savedIn.set(itemOf(answer), pool.version);
  const earlierRefusal = refusalToasts.get(itemOf(answer));
  if (earlierRefusal) dismiss(earlierRefusal);
  if (pool.warnings.some(({ code }) => code === "settled")) {
    showWarning(
      `Your answer for “${answer.excerpt}” is on record, but a reviewer has given it a final label, which stays.`,
    );
  }
}

function noteRefused(answer: UnsavedAnswer, refusal: unknown): void {
  const toast = showError(`Your answer for “${answer.excerpt}” was not saved. ${reasonOf(refusal)}`);
  refusalToasts.set(itemOf(answer), toast);
  lastRefused.value = { answer, refusal };
}

function reasonOf(refusal: unknown): string {
  if (isStale(refusal, "edited")) return "Someone had edited the text, so it comes again with its new wording.";
  if (isStale(refusal, "settled")) return "A reviewer has given it a final label.";
  if (!isStale(refusal, "answered")) return explain(refusal);
  const remedy = can("lead") ? " If that was someone else, take a name of your own, at the top." : "";
  return `It has another answer under your name, from another screen. You can change that under “Earlier answers”.${remedy}`;
}

export function startOutbox(): void {
  effect(() => sessionStorage.setItem("unsaved", JSON.stringify(unsaved.value)));
  addEventListener("beforeunload", (event) => {
    if (unsaved.peek().length > 0) event.preventDefault();
  });
  void allSaved();
}
