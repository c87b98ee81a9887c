import { useEffect, useRef, useState } from "preact/hooks";
import { isRefusal } from "../api/client";
import { type Finished, finish, type JobKind } from "../api/jobs";
import type { Job } from "../api/types";
import { allSaved } from "./outbox";

export interface JobState<Kind extends JobKind> {
  isBusy: boolean;
  running?: Job;
  finished?: Finished<Kind>;
  error?: unknown;
}

/** Follow a screen's job: at first the one that `earlier` finds, and then each one that is started. */
export function useJob<Kind extends JobKind>(earlier: () => Promise<Job | null>) {
  const [state, setState] = useState<JobState<Kind>>({ isBusy: true });
  const watch = useRef<AbortController>();

  async function follow(begin: () => Promise<Job | null>) {
    watch.current?.abort();
    watch.current = new AbortController();
    const { signal } = watch.current;
    const update = (changes: JobState<Kind>) => {
      if (!signal.aborted) setState(({ finished }) => ({ finished, ...changes }));
    };

    update({ isBusy: true });
    try {
      const job = await begin();
      const onProgress = (running: Job) => update({ isBusy: true, running });
      update({ isBusy: false, finished: job ? await finish<Kind>(job, { signal, onProgress }) : undefined });
    } catch (error) {
      update({ isBusy: false, error: isRefusal(error, "cancelled") ? undefined : error });
    }
  }

  useEffect(() => {
    void follow(earlier);
    return () => watch.current?.abort();
  }, []);

  return { ...state, start: (begin: () => Promise<Job>) => void follow(() => allSaved().then(begin)) };
}
