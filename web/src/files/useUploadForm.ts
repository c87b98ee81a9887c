// How a chosen file is to be read, and what the service makes of it with those settings.

import type { Pool } from "../api/types";
import { type FileFields, previewFile } from "../api/uploads";
import { useForm } from "../state/useForm";
import { useLoad } from "../state/useLoad";
import { useSettled } from "../state/useSettled";

/** A file that is chosen again gets a new `serial`, because it may have been corrected. */
export interface ChosenFile {
  file: File;
  serial: number;
}

const LEFT_TO_THE_SERVICE = {
  sheet: "",
  text_column: "",
  joinedColumn: "",
  label_column: "",
  annotator_column: "",
  annotatorColumns: [] as string[],
  id_column: "",
  ignore_column: "",
  header: "",
  delimiter: "",
  quote: "",
  encoding: "",
  unlabeled: "",
  multi_label: false,
  label_separator: "",
  label_columns: [] as string[],
};

export type FileSettings = typeof LEFT_TO_THE_SERVICE;

function asFields(settings: FileSettings): FileFields {
  const { joinedColumn, annotatorColumns, multi_label, label_separator, label_columns, ...plain } = settings;
  const text_column = plain.text_column && [plain.text_column, joinedColumn];
  if (multi_label) return { ...plain, text_column, multi_label: "true", label_separator, label_columns };
  return { ...plain, text_column, label_column: [plain.label_column, ...annotatorColumns] };
}

const columnsKey = (pool: Pool) => `columns ${pool.id}`;

/** A pool's later files are most likely laid out as its first one was. */
export function rememberColumns(pool: Pool, settings: FileSettings): void {
  const { sheet, header, delimiter, quote, encoding, ...columns } = settings;
  localStorage.setItem(columnsKey(pool), JSON.stringify(columns));
}

function initialSettings(pool?: Pool): FileSettings {
  if (!pool) return LEFT_TO_THE_SERVICE;
  const remembered = JSON.parse(localStorage.getItem(columnsKey(pool)) ?? "{}");
  return { ...LEFT_TO_THE_SERVICE, ...remembered, multi_label: pool.multi_label };
}

export function useUploadForm({ file, serial }: ChosenFile, pool?: Pool) {
  const form = useForm(initialSettings(pool));
  const fields = asFields(form.values);
  const settings = JSON.stringify(fields);
  const settled = useSettled(settings);
  const preview = useLoad(() => previewFile(file, JSON.parse(settled)), [serial, settled]);
  const isCurrent = preview.isCurrent && settled === settings;
  const isUnreadable = isCurrent && !preview.error && Boolean(preview.value?.error);
  return { file, form, fields, preview: { ...preview, isCurrent }, isUnreadable };
}

export type UploadForm = ReturnType<typeof useUploadForm>;
