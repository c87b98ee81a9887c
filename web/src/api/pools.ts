import { answerOf, api, inPool, withTimeout } from "./client";
import { type Cursor, type Page, type Pool, pageOf, type Schemas } from "./types";

export async function listPools(words: string, cursor: Cursor): Promise<Page<Pool>> {
  const query = { q: words || undefined, limit: 30, cursor };
  const page = await answerOf(api.GET("/v1/pools", { params: { query } }));
  return pageOf(page.pools, page.next_cursor);
}

export const getPool = (id: string) =>
  answerOf(api.GET("/v1/pools/{pool_id}", { params: inPool(id), ...withTimeout() }));

export const patchPool = (id: string, body: Schemas["PoolChanges"]) =>
  answerOf(api.PATCH("/v1/pools/{pool_id}", { params: inPool(id), body }));

export const deletePool = (id: string) => answerOf(api.DELETE("/v1/pools/{pool_id}", { params: inPool(id) }));

/** The request outlives the page, so a tab that is being closed can send it. */
export const releaseBatches = (id: string, body: Schemas["Holder"]) =>
  answerOf(api.POST("/v1/pools/{pool_id}/release", { params: inPool(id), body, keepalive: true }));

export const getProgress = (id: string) => answerOf(api.GET("/v1/pools/{pool_id}/progress", { params: inPool(id) }));

export const getAgreement = (id: string) => answerOf(api.GET("/v1/pools/{pool_id}/agreement", { params: inPool(id) }));

export function countCompleted(poolId: string, jobId: string) {
  const path = { pool_id: poolId, job_id: jobId };
  return answerOf(api.GET("/v1/pools/{pool_id}/completions/{job_id}", { params: { path } }));
}

export const getStrategies = () => answerOf(api.GET("/v1/strategies"));
