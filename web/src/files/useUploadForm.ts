// How a chosen file is to be read, and what the service makes of it with those settings.

import { useState } from "preact/hooks";
import type { Pool } from "../api/types";
import { previewFile } from "../api/uploads";
import type { Form } from "../state/useForm";
import { useLoad } from "../state/useLoad";
import { useSettled } from "../state/useSettled";
import { AUTOMATIC, asFields, type Choice, type FileSettings, withFirstRowAsData, withoutLayout } from "./fileSettings";
import { findReading } from "./reading";

/** A file that is chosen again gets a new `serial`, because it may have been corrected. */
export interface ChosenFile {
  file: File;
  serial: number;
}

const columnsKey = (pool: Pool) => `columns ${pool.id}`;

/** A pool's later files are most likely laid out as its last one was. */
export function rememberColumns(pool: Pool, settings: FileSettings): void {
  localStorage.setItem(columnsKey(pool), JSON.stringify(withoutLayout(settings)));
}

const usualColumns = (pool?: Pool): Choice => JSON.parse((pool && localStorage.getItem(columnsKey(pool))) ?? "{}");

export function useUploadForm({ file, serial }: ChosenFile, pool?: Pool) {
  const [edits, setEdits] = useState({ fileName: file.name, choice: {} as Choice });
  const own = edits.fileName === file.name ? edits.choice : withoutLayout(edits.choice);
  const chosen: Choice = pool ? { ...own, multi_label: pool.multi_label } : own;

  async function read(choice: Choice) {
    const preview = (settings: FileSettings) => previewFile(file, { ...asFields(settings), pool_id: pool?.id ?? "" });
    return { choice, ...(await findReading(preview, choice, usualColumns(pool))) };
  }

  const question = JSON.stringify([serial, chosen]);
  const settled = useSettled(question);
  const loaded = useLoad(() => read(chosen), [settled]);
  const isCurrent = loaded.isCurrent && settled === question;
  const last = loaded.value;
  const values = { ...AUTOMATIC, ...last?.settings, ...changedSince(last?.choice ?? {}, chosen) };

  function change(changes: Choice) {
    // A column that is joined to a guessed one settles the guess.
    const choice = { ...own, ...("joinedColumn" in changes && { text_column: values.text_column }), ...changes };
    const becomesData = changes.header === "false" && last;
    const next = becomesData ? withFirstRowAsData({ ...values, ...choice }, last.preview.columns) : choice;
    setEdits({ fileName: file.name, choice: next });
  }

  const bind: Form<FileSettings>["bind"] = (name) => ({
    value: values[name],
    onChange: (value) => change({ [name]: value }),
  });

  return {
    file,
    form: { values, bind },
    preview: { ...loaded, value: last?.preview, isCurrent },
    isUnreadable: isCurrent && !loaded.error && Boolean(last?.preview.error),
    /** For the settings as they are now, even if the preview has not caught up with them. */
    currentReading: async () => (isCurrent && last && !loaded.error ? last : read(chosen)),
  };
}

function changedSince(earlier: Choice, now: Choice): Choice {
  const before = new Map(Object.entries(earlier).map(([name, value]) => [name, JSON.stringify(value)]));
  return Object.fromEntries(Object.entries(now).filter(([name, value]) => before.get(name) !== JSON.stringify(value)));
}

export type UploadForm = ReturnType<typeof useUploadForm>;
