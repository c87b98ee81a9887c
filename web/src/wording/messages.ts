// The app shows a message's `detail`, except where that names a field or a route for which the app has a control.
// It then words the message from `code` and `params`. It never edits a detail, which may quote a user's own words.

import { Refusal } from "../api/client";
import type { Notice } from "../api/types";
import { FILE_WORDINGS, type Wordings } from "./fileMessages";
import { count, counted, listed, percent, quoted } from "./format";

const REPLAY = "“Replay on the labeled texts” under “More options”";

const WORDINGS: Wordings = {
  ...FILE_WORDINGS,
  added_after_completion: (params) =>
    `${counted(params.count, "text")} came after this result, which leaves them out. ` +
    "Press “Label the rest” again to take them in.",
  candidate_labels_needed: `An evaluation needs the labels of its picks. Tick ${REPLAY}.`,
  checks_waiting: "Some checks have no answer yet. Answer them under Finish.",
  fewer_than_requested: (params) => {
    const mayBeRepeats = params.duplicates === "drop" && params.count < params.candidates;
    if (!mayBeRepeats) return undefined;
    return (
      `Only ${count(params.count)} of the ${count(params.size)} texts asked for could be picked. The others are ` +
      "excluded, reserved or drawn as checks, or they repeat a text. “Keep repeated texts” allows repeats."
    );
  },
  job_not_found: "This result is no longer there.",
  labeled_items_left_out: ({ candidates, labeled }) =>
    `The picks come from the ${counted(candidates, "unlabeled text")} alone. ` +
    `To pick among the ${counted(labeled, "labeled text")}, tick “Pick among the labeled texts”.`,
  newer_completion: "The pool has been finished again since. Open Finish for the newest result.",
  not_covered:
    "Some texts were left out of the check sample, or came after it, so they stay open. Label them yourself, or draw as many checks again.",
  one_sided_picks: ({ fraction, label, balanced }) =>
    balanced === false
      ? `${percent(fraction)} of the picks are predicted ${quoted(label)}. “Balance the classes” evens them out.`
      : undefined,
  pool_not_found: "This pool is not there. Someone may have deleted it.",
  pool_used_up: "Every text is labeled or skipped, so none is left to pick.",
  similar_labels: ({ groups }) => {
    const shown = groups.slice(0, 10).map((names: string[]) => listed(names));
    const remedy = "If they are meant as one, give one the other’s name under “Classes” in Settings.";
    return `These are separate classes: ${shown.join("; ")}. ${remedy}`;
  },
  too_many_rounds: ({ limit }) =>
    `A loop has at most ${count(limit)} rounds, so each round needs more picks. Raise “Picks in a round”.`,
  // A selection's refusal lists the classes, and names no field. An evaluation's offers a replay.
  two_classes_needed: ({ strategy, classes }) =>
    classes
      ? undefined
      : `For the goal “train”, ${strategy} needs labeled texts of at least two classes. Tick ${REPLAY}, ` +
        "or choose the goal “label”, which can start without labels.",
  unauthorized: "The service asks for an API key.",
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
