import { useEffect } from "preact/hooks";
import { isRefusal } from "../api/client";
import { openPool, refreshPool } from "./pool";
import { progressStatus, refreshProgress } from "./progress";
import { useLoad } from "./useLoad";

const LOOK_EVERY_MS = 3000;

/** Keep the open pool and its progress up to date with what colleagues do. A screen follows `pool.revision`. */
export function useFollowedPool(poolId: string, tab: string) {
  const loading = useLoad(() => refreshPool(poolId), [poolId, tab]);
  const pool = isRefusal(loading.error, "pool_not_found") ? null : openPool.value;

  useEffect(() => {
    function look() {
      if (document.hidden || !loading.isCurrent) return;
      loading.reload();
      if (progressStatus.peek().error) void refreshProgress();
    }
    const timer = setInterval(look, LOOK_EVERY_MS);
    document.addEventListener("visibilitychange", look);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", look);
    };
  }, [loading.isCurrent]);

  useEffect(() => void refreshProgress(), [pool?.revision]);

  return { pool, loading };
}
