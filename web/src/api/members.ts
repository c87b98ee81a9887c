import { answerOf, api, inPool } from "./client";
import type { Schemas } from "./types";

export const getMe = () => answerOf(api.GET("/v1/me"));

export async function listMembers(poolId: string) {
  const { members } = await answerOf(api.GET("/v1/pools/{pool_id}/members", { params: inPool(poolId) }));
  return members;
}

export const invite = (poolId: string, body: Schemas["NewMember"]) =>
  answerOf(api.POST("/v1/pools/{pool_id}/members", { params: inPool(poolId), body }));

export function endMembership(poolId: string, memberId: string) {
  const path = { pool_id: poolId, member_id: memberId };
  return answerOf(api.DELETE("/v1/pools/{pool_id}/members/{member_id}", { params: { path } }));
}
