// A pool keeps the warnings of all its uploads. These functions pick those that are worth a person's attention.

import type { Notice, Pool } from "../api/types";
import type { Preview } from "../api/uploads";
import { findClass } from "../labeling/matching";

const TOLD_BEFORE_AS: Record<string, string> = { texts_would_repeat: "texts_already_in_pool" };

/** What it took the whole file to find. */
export function newWarnings(after: Pool, preview: Preview, before?: Pool): Notice[] {
  const told = preview.warnings.map(({ code }) => TOLD_BEFORE_AS[code] ?? code);
  const earlier = before?.warnings.map((warning) => JSON.stringify(warning)) ?? [];
  return after.warnings.filter((warning) => !told.includes(warning.code) && !earlier.includes(JSON.stringify(warning)));
}

const ABOUT_CLASSES = ["similar_labels", "joined_labels", "unlabeled_marker", "numbers_beside_names"];

/** The doubts about classes that the pool still has. */
export function classWarnings(pool: Pool): Notice[] {
  return pool.warnings.filter(({ code, params = {} }) => {
    const names = [params.groups ?? params.classes ?? params.label ?? []].flat(2) as string[];
    const stillHolds = names.length === 0 || names.some((name) => findClass(pool.classes, name));
    return ABOUT_CLASSES.includes(code) && stillHolds;
  });
}
