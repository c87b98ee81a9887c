// From the form that cuts a set to the service's request.

import type { Pool, Schemas } from "../../api/types";
import { type PickSettings, pickOptions, type StrategyName, usualSettings } from "./pickSettings";

export type Among = "labeled" | "unlabeled";

export interface CutSettings extends PickSettings {
  amount: string;
  unit: "texts" | "percent";
  strategy: string;
  /** Empty until someone chooses. */
  among: Among | "";
}

export const initialSettings = (pool: Pool): CutSettings => ({
  ...usualSettings(pool),
  purpose: "train",
  amount: "10",
  unit: "percent",
  strategy: "auto",
  among: "",
});

/** Only a training set can come from the labeled texts, and there is only a choice if the pool has both kinds. */
export const hasChoiceOfTexts = ({ counts }: Pool, { purpose }: CutSettings) =>
  purpose === "train" && counts.labeled > 0 && counts.unlabeled > 0;

/** Unless someone chooses, a training set comes from the larger part, so a few blank labels do not become all of it. */
export function textsToPickAmong(pool: Pool, settings: CutSettings): Among {
  if (settings.purpose !== "train") return "unlabeled";
  if (settings.among && hasChoiceOfTexts(pool, settings)) return settings.among;
  return pool.counts.labeled > pool.counts.unlabeled ? "labeled" : "unlabeled";
}

export function selectionRequest(pool: Pool, settings: CutSettings): Schemas["SelectionOptions"] {
  const amount = Number(settings.amount);
  return {
    ...pickOptions(pool, settings),
    ...(settings.unit === "texts" ? { size: amount } : { share: amount / 100 }),
    strategy: settings.strategy as StrategyName,
    prune: textsToPickAmong(pool, settings) === "labeled" || undefined,
  };
}
