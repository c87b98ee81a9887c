import type { Item, Label } from "../api/types";

type Answer = [annotator: string | null, label: Label, final?: boolean];

/** The part of a text that says who answered what. */
export function answered(label: Label | null, ...answers: Answer[]): Pick<Item, "label" | "annotations"> {
  return {
    label,
    annotations: answers.map(([annotator, label, final = false]) => ({ annotator, label, final, at: null })),
  };
}
