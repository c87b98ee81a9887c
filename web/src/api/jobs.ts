import { answerOf, api, inPool, isWorthRetrying, ofJob, pause, Refusal } from "./client";
import type { Job, Schemas } from "./types";

const WAIT_SECONDS = 1;
const TRIES = 5;
const SUSPECTS_AT_A_TIME = 200;

export interface Results {
  selection: Schemas["SelectionResult"];
  evaluation: Schemas["EvaluationResult"];
  audit: Schemas["AuditResult"];
  completion: Schemas["CompletionResult"];
  training: Schemas["TrainingResult"];
  suggestions: Schemas["SuggestionsResult"];
  topics: Schemas["TopicsResult"];
}
export type JobKind = keyof Results;
export type Finished<Kind extends JobKind> = Omit<Job, "result"> & { result: Results[Kind] };

export const startSelection = (id: string, body: Schemas["SelectionOptions"]) =>
  answerOf(api.POST("/v1/pools/{pool_id}/selections", { params: inPool(id), body }));

export const startEvaluation = (id: string, body: Schemas["EvaluationOptions"]) =>
  answerOf(api.POST("/v1/pools/{pool_id}/evaluations", { params: inPool(id), body }));

export const startAudit = (id: string) =>
  answerOf(api.POST("/v1/pools/{pool_id}/audits", { params: inPool(id), body: { size: SUSPECTS_AT_A_TIME } }));

export const startTraining = (id: string) =>
  answerOf(api.POST("/v1/pools/{pool_id}/models", { params: inPool(id), body: { use_checks: true } }));

export const startTopics = (id: string, count?: number) =>
  answerOf(api.POST("/v1/pools/{pool_id}/topics", { params: inPool(id), body: { count } }));

export const getJob = (id: string, wait = 0) =>
  answerOf(api.GET("/v1/jobs/{job_id}", { params: { ...ofJob(id), query: { wait } } }));

export const cancelJob = (id: string) => answerOf(api.POST("/v1/jobs/{job_id}/cancel", { params: ofJob(id) }));

export const getReport = (id: string) =>
  answerOf(api.GET("/v1/jobs/{job_id}/report", { params: ofJob(id), parseAs: "text" }));

export async function newestJobs(poolId: string, kind: JobKind) {
  const { jobs } = await answerOf(api.GET("/v1/jobs", { params: { query: { pool_id: poolId, kind, limit: 10 } } }));
  return jobs;
}

/** The pool's newest job of this kind that has a result, or may still get one. */
export async function latestJob(poolId: string, kind: JobKind): Promise<Job | null> {
  const jobs = await newestJobs(poolId, kind);
  const latest = jobs.find((job) => job.status !== "failed" && job.status !== "cancelled");
  return latest ? getJob(latest.id) : null;
}

export async function latestSelection(poolId: string, fits: (result: Results["selection"]) => boolean) {
  const jobs = await newestJobs(poolId, "selection");
  for (const { id } of jobs.filter((job) => job.status === "succeeded")) {
    const selection = await finish<"selection">(await getJob(id));
    if (fits(selection.result)) return selection;
  }
  return null;
}

export const isUnderWay = ({ status }: Pick<Job, "status">) => status === "queued" || status === "running";

interface Watching {
  onProgress?: (job: Job) => void;
  signal?: AbortSignal;
}

export async function finish<Kind extends JobKind>(started: Job, watching: Watching = {}): Promise<Finished<Kind>> {
  let job = started;
  while (isUnderWay(job)) {
    watching.signal?.throwIfAborted();
    watching.onProgress?.(job);
    job = await lookAgain(job.id);
  }
  if (job.status === "succeeded") return job as Finished<Kind>;
  throw new Refusal(job.error?.code ?? "cancelled", job.error?.detail ?? "It was cancelled.", job.error?.params);
}

/** The job goes on through a short break in the connection, so the wait for it does too. */
async function lookAgain(id: string): Promise<Job> {
  for (let tries = 1; ; tries++) {
    try {
      return await getJob(id, WAIT_SECONDS);
    } catch (error) {
      if (tries === TRIES || !isWorthRetrying(error)) throw error;
      await pause(tries * 500);
    }
  }
}
