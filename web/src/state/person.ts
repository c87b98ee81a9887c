// Who is labeling in this browser, and the batches that the service holds for them.

import { signal } from "@preact/signals";
import { releaseJob } from "../api/jobs";

export const annotator = signal(localStorage.getItem("annotator"));

const batchOfPool = new Map<string, string>();

export function noteBatch(poolId: string, jobId: string): void {
  batchOfPool.set(poolId, jobId);
}

/** A hold ends by itself within an hour, so a failure to end it sooner is no reason to stop. */
export async function releaseBatches(): Promise<void> {
  const jobIds = [...batchOfPool.values()];
  batchOfPool.clear();
  await Promise.allSettled(jobIds.map(releaseJob));
}

export async function changeName(name: string): Promise<void> {
  if (name !== annotator.peek()) await releaseBatches();
  localStorage.setItem("annotator", name);
  annotator.value = name;
}
