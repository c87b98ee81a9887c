// The service words its messages for programs. Here its fields and routes become the app's controls.

import { Refusal } from "../api/client";
import type { Notice } from "../api/types";

const BY_CODE: Record<string, string> = {
  candidate_labels_needed:
    "An evaluation needs the labels of its picks. Tick “Replay on the labeled texts” under “More options”.",
  checks_unanswered: "Some checks have no answer yet, and they count as errors. Answer them under Finish.",
  empty_upload: "This file holds no texts.",
  checks_waiting: "Some checks have no answer yet. Answer them under Finish.",
  class_in_use: "Some texts still have this class as an answer. Relabel them, or merge it by giving it another's name.",
  job_not_found: "This result is no longer there.",
  newer_completion: "The pool has been finished again since. Open Finish for the newest result.",
  not_covered:
    "Some texts were left out of the check sample, or came after it, so they stay open. Label them yourself, or draw as many checks again.",
  pool_not_found: "This pool is not there. Someone may have deleted it.",
  reserved_left_out:
    "Some texts are in colleagues’ batches. The checks do not speak for those, so they will stay open.",
  pool_used_up: "Every text is labeled or skipped, so none is left to pick.",
  unauthorized: "The service asks for an API key.",
  unknown_item: "This text has been deleted.",
};

const PHRASES: [RegExp, string][] = [
  [/\b(?:[Ss]et|add|upload with|create the pool with) (?=\w+(?:=|: true))/g, ""],
  [/Send the items to POST \/v1\/pools as/g, "Save the file as"],
  [/Send \{"items": \[\.\.\.\]\}, a list of items, or/g, "The file must hold a list of records, or"],
  [/went to meta/g, "will be kept beside the text"],
  [/set delimiter and quote/g, "set “Separator” and “Quotes”"],
  [/set model\.kind to provided/g, "set “Model” to “The file’s own probabilities”"],
  [/Complete again/g, "Press “Label the rest” again"],
  [/Choose one by number with/g, "Choose one under"],
  [/with text_column, by name or by number from 1/g, "under “Text column”"],
  [/header=false/g, "set “First row” to “Is data”"],
  [/header=true/g, "set “First row” to “Is the header”"],
  [/quote=none/g, "set “Quotes” to “Are plain text”"],
  [/name it, as in quote="'"/g, "choose it under “Quotes”"],
  [/quote="/g, "set “Quotes” to “Double”"],
  [/delimiter=none/g, "set “Separator” to “None”"],
  [/ignore_column=(\w+)/g, "set “Ignore the column” to “$1”"],
  [/unlabeled=(\S*\w)/g, "type “$1” under “Label that means unlabeled”"],
  [/label_column=(\w+)/g, "set “Label column” to “$1”"],
  [/label_separator=(\S)/g, "type $1 under “Between labels”"],
  [/multi_label(?:=|: )true/g, "tick “Several labels for a text”"],
  [/\btext_column\b/g, "“Text column”"],
  [/\blabel_columns\b/g, "“A column for each class”"],
  [/\blabel_column\b/g, "“Label column”"],
  [/\bid_column\b/g, "“Id column”"],
  [/\blabel_separator\b/g, "“Between labels”"],
  [/\bbalance: true/g, "“Balance the classes”"],
  [/\bduplicates: "keep"/g, "“Keep repeated texts”"],
  [/\bprune: true/g, "“Pick among the labeled texts”"],
  [/`entropick evaluate --simulate`|\bsimulate: true|\bsimulate\b/g, "“Replay on the labeled texts”"],
  [/\bround_size\b/g, "“Picks in a round”"],
  [/\bmodel\.kind\b/g, "“Model”"],
  [/\b(?:rename|add)_classes\b(?!:)/g, "“Classes” under Settings"],
  [/^(?:\w+_classes|class_descriptions|target): /g, ""],
  [/\b([Pp])urpose "?(label|train|find|check)\b"?/g, "the goal “$2”"],
  [/ \(ENTROPICK_\w+ is [^)]*\)/g, ""],
  // Whole sentences that only a program can act on.
  [/(?<=^|\. )(?:For estimated_wrong|(?:GET|POST|PUT|PATCH) \/v1\/).*?(?:\.(?: |$)|$)/g, ""],
];

export function plainWords({ code, detail }: Notice): string {
  const reworded = PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), detail).trim();
  return BY_CODE[code] ?? reworded.replace(/(?<=^|\. )(?:set|tick|type|the) (?=.*“)/g, capitalized);
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function explain(error: unknown): string {
  return error instanceof Refusal ? plainWords(error) : `Something went wrong in the page: ${error}`;
}
