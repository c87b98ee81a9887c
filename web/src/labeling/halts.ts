import type { SelectionResult } from "../api/types";
import type { Halt } from "./questions";

type Outcome = Pick<SelectionResult, "progress" | "recall">;

/** What a selection means if it has no texts. Only the service's own word makes the work done. */
export function haltOf({ progress, recall }: Outcome): Halt {
  if (recall) return recall.unread === 0 ? "found" : "held";
  if (progress?.done) return "done";
  for (const { code, params } of progress?.warnings ?? []) {
    if (code === "held_by_others") return "held";
    if (code === "waiting_for_colleague") return "second_look";
    if (code === "needs_another_person") return params?.until ? "second_look" : "ties";
  }
  return "waiting";
}
