// What Browse is narrowed to. The address holds it, so a reload or a link shows the same texts.

import type { ItemQuery } from "../../api/items";

export interface Filters {
  words: string;
  label: string;
  state: string;
  annotator: string;
  id: string;
}

export const NO_FILTERS: Filters = { words: "", label: "", state: "", annotator: "", id: "" };

const STATES: { name: string; words: string; query: ItemQuery }[] = [
  { name: "", words: "Any", query: {} },
  { name: "model", words: "Labeled by the model", query: { by_model: true } },
  { name: "unread", words: "Not labeled by a person", query: { split: "candidate" } },
  { name: "teaching", words: "Labeled, to teach the model", query: { split: "train" } },
  { name: "checks", words: "Kept to check the model", query: { split: "validation" } },
  { name: "disputed", words: "Disputed", query: { disputed: true } },
  { name: "skipped", words: "Skipped", query: { split: "skipped" } },
];

export const STATE_CHOICES = STATES.map(({ name, words }) => [name, words] as const);

const stateNamed = (name: string) => STATES.find((state) => state.name === name);

/** Other screens link to `found`, or to a state by its name alone. */
export function filtersIn(address: string, target: string | null | undefined): Filters {
  if (address === "found") return { ...NO_FILTERS, label: target ?? "" };
  if (stateNamed(address)) return { ...NO_FILTERS, state: address };

  const fields = new URLSearchParams(address);
  const read = (name: keyof Filters) => fields.get(name) ?? "";
  const state = stateNamed(read("state"))?.name ?? "";
  return { words: read("words"), label: read("label"), state, annotator: read("annotator"), id: read("id") };
}

export function addressOf(filters: Partial<Filters>): string {
  const chosen = Object.entries(filters).filter(([, value]) => value.trim() !== "");
  return new URLSearchParams(chosen).toString();
}

export function queryOf({ words, label, state, annotator, id }: Filters): ItemQuery {
  return {
    ...stateNamed(state)?.query,
    q: words.trim() || undefined,
    id: id.trim() ? [id.trim()] : undefined,
    label: label || undefined,
    annotator: annotator || undefined,
  };
}

/** How many of the filters beside the search are in use. */
export const countNarrowing = ({ label, state, annotator, id }: Filters) =>
  [label, state, annotator, id.trim()].filter(Boolean).length;
