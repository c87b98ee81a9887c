// The messages about a cut or a test of the picks, in the names of the controls in screens/cut/.

import type { Wordings } from "./fileMessages";
import { count, counted, percent, quoted } from "./format";

const REPLAY = "“Replay on the labeled texts” under “More options”";

export const PICK_WORDINGS: Wordings = {
  already_labeled: "These texts have labels already. Add unlabeled ones under Settings to label more.",
  candidate_labels_needed: `A test needs the labels of its picks. Tick ${REPLAY}.`,
  classes_differ: "The file’s probabilities are for other classes than its labels, so the labels were not used.",
  cold_start: "A model needs labels of two classes. Until then, the picks are spread over the pool’s topics.",
  committee_impossible: ({ strategy }) =>
    `The strategy ${strategy} cannot pick among labeled texts, or use the file’s probabilities. Choose another.`,
  fewer_than_requested: (params) => {
    if (params.size === undefined) return undefined;
    const shortfall = `Only ${count(params.count)} of the ${counted(params.size, "text")} asked for could be picked.`;
    if (!(params.count < params.candidates)) return shortfall;
    const repeats = params.duplicates === "drop" ? ", or they repeat a text. “Keep repeated texts” allows repeats" : "";
    return `${shortfall} The others are with someone, or kept to check the model${repeats}.`;
  },
  labeled_items_left_out: ({ candidates, labeled }) =>
    `The picks come only from the ${counted(candidates, "text")} that no person has labeled. ` +
    `For a training set from the ${count(labeled)} that people have labeled, choose those under “Pick among”.`,
  one_sided_picks: ({ fraction, label, balanced }) => {
    if (balanced === undefined) return undefined;
    const remedy = balanced ? "It finds few of the other classes." : "“Balance the classes” evens them out.";
    return `The model takes ${percent(fraction)} of the picks for ${quoted(label)}. ${remedy}`;
  },
  pool_used_up: "Every text is labeled or skipped, so none is left to pick.",
  strategy_poor_for_purpose: ({ strategy }) =>
    `For this use, the strategy ${strategy} tends to do worse than picking at random. “auto” chooses one that suits it.`,
  too_few_labels: ({ label, labeled, class_count }) => {
    if (label) return `No labeled text that the test can search is ${quoted(label)}, so there is nothing to find.`;
    const has = `The pool has ${counted(labeled, "label")} of ${counted(class_count, "class", "classes")}`;
    return `${has}. A test needs about ten labels each of at least two classes, so label more texts first.`;
  },
  too_many_rounds: ({ limit }) =>
    `A test has at most ${count(limit)} rounds, so each round needs more picks. Raise “Picks in a round”.`,
  // A selection's refusal lists the classes. An evaluation's has none, and a replay would help it.
  two_classes_needed: ({ strategy, classes }) =>
    `The strategy ${strategy} needs labeled texts of at least two classes. ` +
    (classes ? "Label more texts, or choose “auto”, which can start without labels." : `Tick ${REPLAY}.`),
  vectors_missing: "Not every text came with probabilities or an embedding. Choose another “Model that picks”.",
};
