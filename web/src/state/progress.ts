// How the open pool stands. It is asked for again whenever the pool changes, so all screens tell the same story.

import { computed, signal } from "@preact/signals";
import { pause } from "../api/client";
import { getProgress } from "../api/pools";
import type { PoolProgress } from "../api/types";
import { openPool } from "./pool";
import type { Loaded } from "./useLoad";

/** Working it out costs the service more than saving an answer does, and a quick labeler saves one every second. */
const REST_MS = 1000;

interface Answer {
  poolId: string;
  revision: unknown;
  value?: PoolProgress;
  error?: unknown;
}

const newest = signal<Answer | null>(null);
const ofOpenPool = computed(() => (newest.value?.poolId === openPool.value?.id ? newest.value : null));
const isCurrent = computed(() => ofOpenPool.value !== null && ofOpenPool.value.revision === openPool.value?.revision);

/** The last one that came. It stays while a newer one is on its way. */
export const progress = computed(() => ofOpenPool.value?.value);

/** The same, in the shape that `LoadStatus` takes. */
export const progressStatus = computed<Loaded<PoolProgress>>(() => ({
  value: progress.value,
  error: ofOpenPool.value?.error,
  isCurrent: isCurrent.value,
  reload: refreshProgress,
}));

let isAsking = false;
let isWantedAgain = false;

/** One request is on its way at a time, and the changes that come meanwhile share the next. */
export async function refreshProgress(): Promise<void> {
  isWantedAgain = true;
  if (isAsking) return;
  isAsking = true;
  while (isWantedAgain) {
    isWantedAgain = false;
    await ask();
    if (isWantedAgain) await pause(REST_MS);
  }
  isAsking = false;
}

async function ask(): Promise<void> {
  const pool = openPool.peek();
  if (!pool) return;
  const question = { poolId: pool.id, revision: pool.revision };
  const earlier = progress.peek();
  try {
    newest.value = { ...question, value: await getProgress(pool.id) };
  } catch (error) {
    newest.value = { ...question, value: earlier, error };
  }
}
