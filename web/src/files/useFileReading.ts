// How a chosen file is to be read, and what the service makes of it with those settings.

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

function asFields({ joinedColumn, multi_label, label_separator, label_columns, ...plain }: FileSettings): FileFields {
  const text_column = plain.text_column && [plain.text_column, joinedColumn];
  return { ...plain, text_column, ...(multi_label && { multi_label: "true", label_separator, label_columns }) };
}

export function useFileReading({ file, serial }: ChosenFile, isMultiLabel = false) {
  const form = useForm({ ...LEFT_TO_THE_SERVICE, multi_label: isMultiLabel });
  const fields = asFields(form.values);
  const settings = JSON.stringify(fields);
  const settled = useSettled(settings);
  const preview = useLoad(() => previewFile(file, JSON.parse(settled)), [serial, settled]);
  const isCurrent = preview.isCurrent && settled === settings;
  const isUnreadable = isCurrent && !preview.error && Boolean(preview.value?.error);
  return { file, form, fields, preview: { ...preview, isCurrent }, isUnreadable };
}

export type FileReading = ReturnType<typeof useFileReading>;
