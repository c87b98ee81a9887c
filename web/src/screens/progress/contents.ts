// What a download of the pool can hold. Each kind says so in words, and in the ending of its file's name.

import type { QueryOf } from "../../api/types";
import { count, counted, quoted } from "../../wording/format";
import type { PoolStatus } from "./status";

export interface Content {
  name: string;
  holds: string;
  ending: string;
  query: QueryOf<"download_pool">;
}

/** The first is what the pool's goal asks for. */
export function contentsOf({ pool, progress }: PoolStatus): [Content, ...Content[]] {
  const completion = progress.completion ?? undefined;
  const { human, model } = progress.counts;
  const unlabeled = pool.counts.items - human - model;
  const sources =
    model > 0
      ? `${count(human)} labeled by people and ${count(model)} by the model`
      : `${count(human)} labeled by people`;
  const tally = unlabeled > 0 ? `${sources}, and ${count(unlabeled)} with no label` : sources;
  const labels: Content = {
    name: "Today’s labels",
    holds: `${counted(pool.counts.items, "text")}: ${tally}.`,
    ending: "labels",
    query: { completion },
  };
  const rows: Content = {
    name: "The original rows",
    holds: `Your rows with all their columns, and today’s label added as “entropick_label”. ${labels.holds}`,
    ending: "rows-with-labels",
    query: { completion, original: true, current: true },
  };
  if (!progress.search) return [labels, rows];

  const finds: Content = {
    name: "The finds alone",
    holds: `Your rows of the ${counted(progress.search.found, "text")} that people labeled ${quoted(progress.search.label)}.`,
    ending: "finds",
    query: { label: progress.search.label, original: true, current: true },
  };
  return [finds, labels, rows];
}
