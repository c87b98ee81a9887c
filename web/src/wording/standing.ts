// How a pool stands, in the few words that its header has room for.

import type { PoolProgress } from "../api/types";
import { count, counted } from "./format";

export function standing({ done, counts: { human, model, open } }: PoolProgress): string {
  if (done) return `Done: ${counted(human + model, "text")} labeled`;
  return `${count(human + model)} of ${count(human + model + open)} labeled`;
}
