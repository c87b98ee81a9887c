// The messages about an uploaded file, in the names of the controls in files/ColumnMenus.tsx.

import { counted, listed, quoted } from "./format";

// biome-ignore lint/suspicious/noExplicitAny: each code has its own params, which the service's schema leaves untyped
type Params = Record<string, any>;
/** By code. A function returns undefined where the service's own detail will do. */
export type Wordings = Record<string, string | ((params: Params) => string | undefined)>;

const CONTROLS: Record<string, string> = {
  annotator_column: "Annotator column",
  delimiter: "Separator",
  encoding: "Encoding",
  header: "First row",
  id_column: "Id column",
  ignore_column: "Ignore the column",
  label_column: "Label column",
  label_columns: "A column for each class",
  label_separator: "Between labels",
  quote: "Quotes",
  sheet: "Sheet",
  text_column: "Text column",
};

export const MORE_ABOUT_THE_FILE = "More about the file";

const HIDDEN_CONTROLS = [
  "First row",
  "Separator",
  "Quotes",
  "Encoding",
  "Id column",
  "Annotator column",
  "Ignore the column",
  "Label that means unlabeled",
  "A column for each class",
];

export const namesHiddenControl = (message: string) => HIDDEN_CONTROLS.some((name) => message.includes(`“${name}”`));

/** Each message that names a hidden control also says where it is. */
function withDirections(wordings: Wordings): Wordings {
  const directed = (message?: string) =>
    message && namesHiddenControl(message) ? `${message} See “${MORE_ABOUT_THE_FILE}”.` : message;
  const entries = Object.entries(wordings).map(([code, wording]) => [
    code,
    typeof wording === "string" ? directed(wording) : (params: Params) => directed(wording(params)),
  ]);
  return Object.fromEntries(entries);
}

const control = (option: string) => quoted(CONTROLS[option] ?? option);

const FIRST_ROW_IS_DATA = "set “First row” to “Is data”";
const SEVERAL_LABELS = "tick “Several labels for a text”";

function columnNotFound({ place, column, columns, option, has_header, header_place }: Params) {
  if (!option) return undefined;
  const sentences = [
    `${place ? `${place}: there` : "There"} is no column ${quoted(column)}.`,
    `The columns are ${listed(columns, 30) || "missing"}.`,
    `Choose the right one under ${control(option)}.`,
    has_header && `With no header row, ${FIRST_ROW_IS_DATA}.`,
    header_place &&
      `If ${header_place.toLowerCase()} is the header, under a title, set “First row” to “Is the header”.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function ambiguousColumn({ place, column, columns, numbers, option }: Params) {
  if (!option) return undefined;
  const cause = numbers
    ? `${place}: columns ${numbers.join(" and ")} are both named ${quoted(column)}.`
    : `Any of ${listed(columns)} may hold the labels.`;
  return `${cause} Choose one under ${control(option)}.`;
}

function duplicateId({ id, places, position }: Params) {
  const inPool = position === undefined ? [] : ["the pool"];
  const where = [...inPool, ...places.map((place: string) => place.toLowerCase())].join(" and in ");
  const byAnswer = places.length > 1 ? "If each row is one person’s answer, choose an “Annotator column”. " : "";
  return (
    `The id ${quoted(id)} is in ${where}. Give each text an id of its own. Nothing was stored. ${byAnswer}` +
    "If the file’s id column holds no ids of texts, set “Ignore the column” to “id”."
  );
}

function invalidItem({ place, id, item, column, reason, option }: Params) {
  if (option === "label_column")
    return `${place}: ${quoted(column)} holds no choices. Choose another under “Label column”.`;
  if (option === "ignore_column") {
    const cause = `${place}${id ? ` (id ${quoted(id)})` : ""}: ${reason}.`;
    return `${cause} If the file’s split means something else, set “Ignore the column” to “split”.`;
  }
  if (option !== "label_columns") return undefined;
  const cause = `The text ${quoted(item)}: the label is a row of zeros and ones, which names no class.`;
  return `${cause} List the classes, or give each a column and tick those under “A column for each class”.`;
}

function joinedLabels({ classes = [], separator }: Params) {
  const examples = `Classes such as ${listed(classes, 3)}`;
  const remedy = `If a text may have several, ${SEVERAL_LABELS}`;
  if (!separator) return `${examples} look like lists. ${remedy}.`;
  return `${examples} look like several, joined. ${remedy} and type ${separator} under “Between labels”.`;
}

function severalLabels({ item, place, label }: Params) {
  if (!Array.isArray(label)) return undefined;
  const cause = place
    ? `${place}: the label is a list.`
    : `The text ${quoted(item)} has several labels: ${listed(label)}.`;
  return `${cause} This pool takes one label for each text. Keep one, or ${SEVERAL_LABELS} for a new pool.`;
}

export const FILE_WORDINGS = withDirections({
  ambiguous_column: ambiguousColumn,
  ambiguous_quoting: ({ lines: [first, last] }) =>
    `Lines ${first} to ${last} are one row with a quoted cell, or rows with stray quotes. ` +
    "Set “Quotes” to “Double” for the first, or to “Are plain text” for the second.",
  ambiguous_sheet: ({ sheets }) => `Any of the sheets ${listed(sheets)} may hold the texts. Choose one under “Sheet”.`,
  answers_replaced: ({ count }) =>
    `${counted(count, "answer was", "answers were")} replaced by the same person’s later one.`,
  bad_encoding: ({ encoding }) =>
    `The file cannot be read as ${encoding}. Save it as UTF-8, or choose another “Encoding”.`,
  bad_quoting: ({ line, quote }) =>
    `Line ${line}: a cell opens with ${quote} and does not end with it. If the file quotes with another character, ` +
    "choose it under “Quotes”. If it quotes nothing, set “Quotes” to “Are plain text”. " +
    "Otherwise quote the whole cell, and double the quotes inside it.",
  bad_ris:
    "This looks like RIS, and not every reference runs from a line “TY  - ” to a line “ER  - ”. " +
    "Export it again, or set “Separator” to “None” for a text a line.",
  blank_rows: ({ count }) => `${counted(count, "empty row was", "empty rows were")} left out.`,
  blank_texts: ({ count }) =>
    `${counted(count, "text is", "texts are")} blank. Nobody will be asked to label a blank text.`,
  cells_spilled: ({ count, place }) =>
    `From ${place?.toLowerCase()} on, ${counted(count, "row spills", "rows spill")} into columns without a name. ` +
    "Those cells will be kept beside the text, so a text may be cut short.",
  column_not_found: columnNotFound,
  conflicting_rows: ({ id, field, places: [first, second] }) =>
    `${first} and ${second.toLowerCase()} have ${id === null ? "one text" : `the id ${quoted(id)}`}, ` +
    `so they count as one text, but they differ in ${field}. Make them agree. ` +
    "If the file’s id or split means something else, choose it under “Ignore the column”.",
  duplicate_id: duplicateId,
  empty_upload: "This file holds no texts.",
  encoding_assumed: ({ encoding, count }) =>
    `${count ? counted(count, "file was", "files were") : "The file was"} read as ${encoding}, and not as UTF-8. ` +
    "If letters look wrong, choose another “Encoding”.",
  header_assumed: ({ place, looks_like_data }) =>
    looks_like_data
      ? `${place} was taken as the header, and looks like data. If it is, ${FIRST_ROW_IS_DATA} and choose the columns.`
      : `${place} was taken as the header. If it is data, ${FIRST_ROW_IS_DATA}.`,
  headings_skipped: ({ count, place }) =>
    `From ${place.toLowerCase()} on, ${counted(count, "row repeats", "rows repeat")} the header or a heading. ` +
    "Such rows are left out.",
  idempotency_key_reused:
    "Your earlier try did arrive, so that file is stored, with the settings that it had then. " +
    "Press the button again only if you want this one as well.",
  invalid_item: invalidItem,
  joined_labels: joinedLabels,
  lines_assumed: "No column is named “text”, so each line is one text. If this is a table, choose a “Text column”.",
  multi_label: severalLabels,
  no_label_column: ({ columns }) =>
    `${listed(columns, 6)} will be kept beside the text. If you have labels already, choose their “Label column”.`,
  not_text: "This file holds no text that can be read. Choose CSV, Excel, JSON, Parquet, RIS or plain text.",
  option_unused: ({ file, options }) => `This is ${file}, which has no use for ${options.map(control).join(" or ")}.`,
  pool_fields_missing:
    "The row with the pool’s name, classes and guidelines is gone or far down, so those were not read. " +
    `If a text may have several labels, ${SEVERAL_LABELS}.`,
  ragged_row: ({ place, cell_count, column_count }) =>
    `${place} has ${counted(cell_count, "cell")}, and the table has ${counted(column_count, "column")}. ` +
    "Quote texts that hold the separator or a line break, or set “Separator” and “Quotes” to what the file uses.",
  rejected_answers: ({ count }) =>
    `${counted(count, "answer is", "answers are")} “reject”, which names no label, so those texts can be picked again. ` +
    "For a yes-or-no task, set “Label column” to “answer” and type “ignore” under “Label that means unlabeled”.",
  text_column_assumed: ({ column }) =>
    `The longest column, ${quoted(column)}, was taken as the text. Otherwise, choose a “Text column”.`,
  texts_already_in_pool: ({ count, examples }) =>
    `The pool already had ${counted(count, "of the added texts", "of the added texts")}, such as ${listed(examples)}. ` +
    "If that was a slip, delete the copies under Browse.",
  texts_are_addresses:
    "Every text is an address. Entropick fetches nothing, so it needs the texts. " +
    "To classify the addresses, choose their column under “Text column”.",
  texts_would_repeat: ({ count, among }) =>
    count === among
      ? "The pool already has the texts that this file starts with. It seems to have been added before."
      : `The pool already has ${count} of this file’s first ${counted(among, "text")}.`,
  title_skipped: ({ count }) => `${counted(count, "row of titles was", "rows of titles were")} left out.`,
  unlabeled_marker: ({ label }) =>
    `The label ${quoted(label)} is kept as a class, but it usually means unlabeled. ` +
    `If so, type ${quoted(label)} under “Label that means unlabeled” before you upload the file.`,
});
