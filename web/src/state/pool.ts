// The pool that is open. Every write answers with the pool, and it is asked for anew because others change it too.

import { computed, signal } from "@preact/signals";
import { getPool, patchPool } from "../api/pools";
import type { Pool, Schemas } from "../api/types";
import { route } from "./route";
import { keepWarnings } from "./toasts";

const newest = signal<Pool | null>(null);

export const openPool = computed(() => (newest.value?.id === route.value.poolId ? newest.value : null));

/** An answer is dropped if it is about another pool, or has no news of this one. */
export function acceptPool(pool: Pool): void {
  const isNews = (pool.revision ?? 0) > (openPool.peek()?.revision ?? -1);
  if (pool.id === route.peek().poolId && isNews) newest.value = pool;
}

export const refreshPool = async (id: string) => acceptPool(await getPool(id));

export async function changePool(id: string, changes: Schemas["PoolChanges"]): Promise<void> {
  const pool = await patchPool(id, changes);
  acceptPool(pool);
  keepWarnings(pool.warnings);
}
