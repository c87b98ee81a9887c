import { answerOf, api, inPool } from "./client";
import { finish, getJob, newestJobs } from "./jobs";
import type { Job, Schemas } from "./types";

/** Such a job has its result so far while it runs, and keeps it if it fails or is cancelled. */
export type LlmRun = Omit<Job, "result"> & { result: Schemas["SuggestionsResult"] | null };

export const askLlm = (id: string, body: Schemas["SuggestionsOptions"]) =>
  answerOf(api.POST("/v1/pools/{pool_id}/suggestions", { params: inPool(id), body }));

/** This sends nothing to the LLM. */
export async function estimateLlm(poolId: string): Promise<Schemas["SuggestionsResult"]> {
  const { result } = await finish<"suggestions">(await askLlm(poolId, { estimate: true }));
  return result;
}

/** The newest job that is no estimate. */
export async function latestLlmRun(poolId: string): Promise<LlmRun | null> {
  for (const { id } of await newestJobs(poolId, "suggestions")) {
    const run = (await getJob(id)) as LlmRun;
    if (!run.result?.estimate) return run;
  }
  return null;
}
