// How a file is to be read. An empty setting is left to the service.

import type { FileFields } from "../api/uploads";

export const AUTOMATIC = {
  sheet: "",
  header: "",
  delimiter: "",
  quote: "",
  encoding: "",
  text_column: "",
  joinedColumn: "",
  label_column: "",
  annotator_column: "",
  annotatorColumns: [] as string[],
  id_column: "",
  ignore_column: "",
  unlabeled: "",
  multi_label: false,
  label_separator: "",
  label_columns: [] as string[],
};

export type FileSettings = typeof AUTOMATIC;
export type Choice = Partial<FileSettings>;

const ONE_COLUMN = [
  "text_column",
  "joinedColumn",
  "label_column",
  "annotator_column",
  "id_column",
  "ignore_column",
] as const;
const SEVERAL_COLUMNS = ["annotatorColumns", "label_columns"] as const;

export function asFields(settings: FileSettings): FileFields {
  const { joinedColumn, annotatorColumns, multi_label, label_separator, label_columns, ...plain } = settings;
  const text_column = plain.text_column && [plain.text_column, joinedColumn];
  if (!multi_label) return { ...plain, text_column, label_column: [plain.label_column, ...annotatorColumns] };
  const labels: FileFields = label_columns.length > 0 ? { label_columns, label_column: "" } : { label_separator };
  return { ...plain, text_column, multi_label: "true", ...labels };
}

const folded = (name: string) => name.trim().toLowerCase();

/** What the service takes for each column: its name, or its number if the name is missing or repeats. */
export function columnKeys(names: string[]): string[] {
  const taken = names.map(folded);
  return names.map((name, index) => {
    const isUnique = taken.indexOf(folded(name)) === taken.lastIndexOf(folded(name));
    if (folded(name) && isUnique) return name;
    let number = `${index + 1}`;
    while (taken.includes(number)) number = `0${number}`; // A name beats a number.
    return number;
  });
}

/** The service's names for the columns of a table with no header. */
const numberedColumns = (names: string[]) => names.map((_, index) => `column_${index + 1}`);

/** Gives each chosen column another key. One that gets none is no longer chosen. */
function withColumns(choice: Choice, newKey: (key: string) => string | undefined): Choice {
  const changed = { ...choice };
  for (const name of ONE_COLUMN) {
    const key = choice[name];
    if (key) changed[name] = newKey(key);
    if (changed[name] === undefined) delete changed[name];
  }
  for (const name of SEVERAL_COLUMNS) {
    const keys = choice[name];
    if (keys) changed[name] = keys.flatMap((key) => newKey(key) ?? []);
  }
  return changed;
}

export function withoutMissingColumns(choice: Choice, names: string[]): Choice {
  const keys = columnKeys(names);
  return withColumns(choice, (wanted) => keys.find((key) => folded(key) === folded(wanted)));
}

/** When the first row becomes data, its cells stop being names, and each choice stays with its column. */
export function withFirstRowAsData(choice: Choice, names: string[]): Choice {
  const keys = columnKeys(names);
  const numbered = numberedColumns(names);
  return { ...withColumns(choice, (key) => numbered[keys.indexOf(key)]), header: "false" };
}

/** What may hold for another file too. */
export function withoutLayout({ sheet, header, delimiter, quote, encoding, ...columns }: Choice): Choice {
  return columns;
}
