import { useEffect, useRef, useState } from "preact/hooks";
import { isRefusal } from "../api/client";
import { openPool, refreshPool } from "./pool";
import { progressStatus, refreshProgress } from "./progress";
import { keepWarnings } from "./toasts";
import { useWhileInView } from "./useWhileInView";

const LOOK_EVERY_MS = 3000;

/** Keep the open pool and its progress up to date with what colleagues do. A screen follows `pool.revision`. */
export function useFollowedPool(poolId: string, tab: string) {
  const [error, setError] = useState<unknown>(null);
  const isLooking = useRef(false);
  const pool = isRefusal(error, "pool_not_found") ? null : openPool.value;

  async function look() {
    if (isLooking.current) return;
    isLooking.current = true;
    try {
      await refreshPool(poolId);
      setError(null);
      if (progressStatus.peek().error) void refreshProgress();
    } catch (failure) {
      setError(failure);
    }
    isLooking.current = false;
  }

  useEffect(() => void look(), [tab]);
  useWhileInView(look, LOOK_EVERY_MS);
  useEffect(() => void refreshProgress(), [pool?.revision]);
  useEffect(() => () => keepWarnings([]), []); // They were about this pool.

  return { pool, error, look };
}
