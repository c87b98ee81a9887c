// Answers on their way to the service. Nobody waits for a save, and none is lost to a failed request or a reload.

import { effect, signal } from "@preact/signals";
import { isRefusal, isStale, isWorthRetrying, pause } from "../api/client";
import { putLabel } from "../api/items";
import type { LabelEntry, Pool } from "../api/types";
import { shortened } from "../wording/format";
import { explain } from "../wording/messages";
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
let sending: Promise<void> | null = null;

export function postAnswer(poolId: string, { text }: { text: string }, entry: LabelEntry): void {
  unsaved.value = [...unsaved.value, { poolId, entry, excerpt: shortened(text, EXCERPT_LENGTH) }];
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
    unsaved.value = unsaved.value.slice(1);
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

function noteSaved({ entry, excerpt }: UnsavedAnswer, pool: Pool): void {
  acceptPool(pool);
  const earlierRefusal = refusalToasts.get(String(entry.id));
  if (earlierRefusal) dismiss(earlierRefusal);
  if (pool.warnings.some(({ code }) => code === "settled")) {
    showWarning(`Your answer for “${excerpt}” is on record, but a reviewer has given it a final label, which stays.`);
  }
}

function noteRefused(answer: UnsavedAnswer, refusal: unknown): void {
  const toast = showError(`Your answer for “${answer.excerpt}” was not saved. ${reasonOf(refusal)}`);
  refusalToasts.set(String(answer.entry.id), toast);
  lastRefused.value = { answer, refusal };
}

function reasonOf(refusal: unknown): string {
  if (isStale(refusal, "edited")) return "Someone had edited the text, so it comes again with its new wording.";
  if (isStale(refusal, "settled")) return "A reviewer has given it a final label.";
  return explain(refusal);
}

export function startOutbox(): void {
  effect(() => sessionStorage.setItem("unsaved", JSON.stringify(unsaved.value)));
  addEventListener("beforeunload", (event) => {
    if (unsaved.peek().length > 0) event.preventDefault();
  });
  void allSaved();
}
