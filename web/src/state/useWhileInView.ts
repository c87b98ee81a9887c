import { useEffect, useRef } from "preact/hooks";

/** Do something again and again while the tab is in view, and at once when it comes back into view. */
export function useWhileInView(work: () => unknown, everyMs: number): void {
  const latestWork = useRef(work);
  latestWork.current = work;

  useEffect(() => {
    const workIfInView = () => document.hidden || latestWork.current();
    const timer = setInterval(workIfInView, everyMs);
    document.addEventListener("visibilitychange", workIfInView);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", workIfInView);
    };
  }, [everyMs]);
}
