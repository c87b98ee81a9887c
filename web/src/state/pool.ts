// The pool that is open. Every write answers with the pool, and it is asked for anew because others change it too.

import { computed, signal } from "@preact/signals";
import { getPool, patchPool } from "../api/pools";
import type { Pool, Schemas } from "../api/types";
import { route } from "./route";

const newest = signal<Pool | null>(null);

export const openPool = computed(() => (newest.value?.id === route.value.poolId ? newest.value : null));

/** A slow answer is dropped if it is about another pool, or an older version of this one. */
export function acceptPool(pool: Pool): void {
  if (pool.id === route.peek().poolId && pool.version >= (openPool.peek()?.version ?? 0)) newest.value = pool;
}

export const refreshPool = async (id: string) => acceptPool(await getPool(id));

export const changePool = async (id: string, changes: Schemas["PoolChanges"]) =>
  acceptPool(await patchPool(id, changes));
