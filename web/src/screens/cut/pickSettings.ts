// The settings that a selection and an evaluation share.

import type { Pool, Schemas } from "../../api/types";

export type StrategyName = NonNullable<Schemas["SelectionOptions"]["strategy"]>;

export interface PickSettings {
  purpose: "label" | "train" | "find";
  target: string;
  modelKind: NonNullable<Schemas["ModelOptions"]["kind"]>;
  balance: boolean;
  keepsRepeats: boolean;
}

const FEW_BLANKS = 0.05;

/** So few unlabeled texts are blank cells in a labeled set. The service warns by the same rule. */
export const isNearlyLabeled = ({ counts }: Pool) =>
  counts.unlabeled > 0 && counts.unlabeled <= FEW_BLANKS * counts.labeled;

function usualPurpose(pool: Pool): PickSettings["purpose"] {
  if (pool.target) return "find";
  return pool.counts.unlabeled > 0 ? "label" : "train";
}

export const usualSettings = (pool: Pool): PickSettings => ({
  purpose: usualPurpose(pool),
  target: pool.target ?? pool.classes[0] ?? "",
  modelKind: "auto",
  balance: false,
  keepsRepeats: false,
});

/** A remembered class may have been renamed since. The pool's own target follows a renaming, so it stands in. */
export function targetOf(pool: Pool, { target }: PickSettings): string {
  return pool.classes.includes(target) ? target : (pool.target ?? "");
}

export const lacksTarget = (pool: Pool, settings: PickSettings) =>
  settings.purpose === "find" && !targetOf(pool, settings);

/** What is left at its default is not sent, so that the service decides it. */
export function pickOptions(pool: Pool, settings: PickSettings) {
  const { purpose, modelKind, balance, keepsRepeats } = settings;
  const isFinding = purpose === "find";
  return {
    purpose,
    target: isFinding ? targetOf(pool, settings) : undefined,
    model: modelKind === "auto" ? undefined : { kind: modelKind },
    balance: (balance && !isFinding) || undefined,
    duplicates: keepsRepeats ? ("keep" as const) : undefined,
  };
}

export function strategiesFor(pool: Pool, purpose: PickSettings["purpose"], all: Schemas["Strategy"][] = []) {
  const task = pool.multi_label ? "multi_label" : "single_label";
  const usable = all.filter(({ tasks }) => tasks.includes(task));
  return purpose === "find" ? usable.filter(({ name }) => name === "auto" || name === "random") : usable;
}
