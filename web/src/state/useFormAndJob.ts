import { useState } from "preact/hooks";
import { getJob, type JobKind } from "../api/jobs";
import type { Job } from "../api/types";
import { useForm } from "./useForm";
import { useJob } from "./useJob";

interface Asked<Values> {
  jobId: string;
  values: Values;
}

/** A form and the job that it starts. The browser keeps them together, so a reload brings both back. */
export function useFormAndJob<Kind extends JobKind, Values extends object>(
  storageKey: string,
  initial: Values,
  begin: (values: Values) => Promise<Job>,
  otherwise: () => Promise<Job | null>,
) {
  const [asked, setAsked] = useState<Asked<Values> | null>(() =>
    JSON.parse(localStorage.getItem(storageKey) ?? "null"),
  );
  const form = useForm({ ...initial, ...asked?.values });
  const job = useJob<Kind>(() => (asked ? getJob(asked.jobId) : otherwise()));

  const submit = () =>
    job.start(async () => {
      const started = await begin(form.values);
      const now = { jobId: started.id, values: form.values };
      localStorage.setItem(storageKey, JSON.stringify(now));
      setAsked(now);
      return started;
    });

  const resultFitsForm =
    job.finished?.id === asked?.jobId && JSON.stringify(asked?.values) === JSON.stringify(form.values);
  return { form, job, submit, resultFitsForm };
}
