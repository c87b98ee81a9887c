// The app shows a message's `detail`, except where that speaks to a programmer: of a field, a route or an id. It then
// words the message from `code` and `params`. It never edits a detail, which may quote a user's own words.

import { Refusal } from "../api/client";
import type { Notice } from "../api/types";
import { FILE_WORDINGS, type Wordings } from "./fileMessages";
import { counted, exactPercent, listed, percent, quoted } from "./format";
import { PICK_WORDINGS } from "./pickMessages";

const REVIEW_WORDINGS: Wordings = {
  label_unchecked: ({ ids }) =>
    `No other text has the same class as ${ids.length === 1 ? "text" : "texts"} ${listed(ids)}, ` +
    "so the model cannot judge that. Is the class a typo?",
  settled: "Your answer is saved, but a reviewer has given this text a final label, which stays.",
  stale: ({ ids, edited, settled }) => {
    if (ids?.length !== 1) return undefined;
    const deed = edited?.length ? "edited this text" : settled?.length ? "settled this text" : "changed its answers";
    return `Someone has just ${deed}, so nothing was saved. Look at it again.`;
  },
  weak_model: ({ agreement }) =>
    `The model agrees with only ${percent(agreement)} of the labels, so many that it doubts will be right.`,
};

const FINDING_WORDINGS: Wordings = {
  answers_not_counted: (params) =>
    `The proof that enough has been found leaves out ${counted(params.count, "answer")} for now, ` +
    "because an earlier text has no answer, or texts have changed.",
  skipped_left_out: (params) => `The search says nothing of ${counted(params.count, "skipped text")}.`,
  target_merged: "Another class was merged into this one, so the proof that enough has been found starts again.",
  texts_out_of_reach: (params) =>
    `${counted(params.count, "unread text is", "unread texts are")} with someone else, or kept to check the model. ` +
    "These answers count toward the end of the search once the rest is answered too.",
  validation_left_out: (params) =>
    `The search says nothing of ${counted(params.count, "unlabeled text")} kept to check the model.`,
};

const WORDINGS: Wordings = {
  ...FILE_WORDINGS,
  ...PICK_WORDINGS,
  ...REVIEW_WORDINGS,
  ...FINDING_WORDINGS,
  bound_above_goal: ({ max_error }) =>
    `The model’s labels are not shown to meet the goal of ${exactPercent(max_error)}, so people must read more. ` +
    "That can come of a stricter goal, of changed answers or of deleted texts.",
  checks_waiting: (params) => `${counted(params.count, "text")} that a program drew to check the model got no answer.`,
  job_not_found: "This result is no longer there.",
  pool_not_found: "This pool is not there. Someone may have deleted it.",
  similar_labels: ({ groups }) => {
    const shown = groups.slice(0, 10).map((names: string[]) => listed(names));
    const remedy = "If they are meant as one, give one the other’s name under “Classes” in Settings.";
    return `These are separate classes: ${shown.join("; ")}. ${remedy}`;
  },
  unauthorized: "The service asks for an API key.",
  // With a place, it is about a file, and the file's own wording or the detail says where.
  unknown_class: ({ label, place }) =>
    place ? undefined : `The pool has no class ${quoted(label)}. Someone may have renamed or removed it.`,
  unknown_item: "This text has been deleted.",
};

export function messageOf({ code, detail, params = {} }: Notice): string {
  const wording = WORDINGS[code] ?? detail;
  if (typeof wording === "string") return wording;
  // A warning that an earlier version stored has no params.
  if (Object.keys(params).length === 0) return detail;
  return wording(params) ?? detail;
}

export function explain(error: unknown): string {
  return error instanceof Refusal ? messageOf(error) : `Something went wrong in the page: ${error}`;
}
