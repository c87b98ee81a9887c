// A row of the history as a sentence.

import type { Schemas } from "../api/types";
import { counted, labelText, quoted } from "../wording/format";

export type Change = Schemas["LabelChange"];

function who({ annotator, source, origin }: Change): string {
  const unnamed = origin === "upload" ? "The file" : "Someone";
  return annotator ?? (source === "model" ? "A model" : unnamed);
}

/** `text` is how the sentence names the text. */
export function historyLine(change: Change, text = "it"): string {
  const { action, label, final, source, count = 1 } = change;
  const verb = source === "model" ? "suggested" : final ? `settled ${text} as` : `labeled ${text}`;
  const deeds = {
    label: `${verb} ${quoted(labelText(label ?? []), 200)}`,
    withdraw: "took their answer back",
    skip: `skipped ${text}`,
    unskip: `unskipped ${text}`,
    edited: `edited ${text}`,
    deleted: `deleted ${counted(count, "text")}`,
  };
  return `${who(change)} ${deeds[action]}`;
}
