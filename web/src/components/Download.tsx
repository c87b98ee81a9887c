import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { SavedFile } from "../api/downloads";
import { allSaved } from "../state/outbox";
import { counted } from "../wording/format";
import { ActionForm } from "./actions";
import { type Choices, Menu } from "./fields";

export const TABLE_FORMATS = [
  ["csv", "CSV, safe for a spreadsheet"],
  ["exact-csv", "CSV, exact"],
  ["xlsx", "Excel workbook"],
  ["jsonl", "JSON Lines"],
] as const;

/** The part of an export's query that the menu chooses. */
export interface FileKind<Format extends string> {
  format: Format | "csv";
  exact: boolean;
}

interface Props<Format extends string> {
  label: string;
  formats: Choices<Format | "csv" | "exact-csv">;
  download: (file: FileKind<Format>) => Promise<SavedFile>;
  children?: ComponentChildren;
}

export function Download<Format extends string>({ label, formats, download, children }: Props<Format>) {
  const [choice, setChoice] = useState<Format | "csv" | "exact-csv">("csv");
  const [saved, setSaved] = useState<SavedFile | null>(null);

  async function save() {
    setSaved(null);
    await allSaved();
    const exact = choice === "exact-csv";
    setSaved(await download({ format: exact ? "csv" : (choice as Format), exact }));
  }

  return (
    <>
      <ActionForm isRow submitLabel={label} action={save}>
        {children}
        <Menu label="Format" value={choice} onChange={setChoice} choices={formats} />
      </ActionForm>
      {choice === "exact-csv" && (
        <p class="soft">This is for programs. A spreadsheet would run any cell that starts like a formula.</p>
      )}
      {saved && <Receipt {...saved} />}
    </>
  );
}

function Receipt({ name, warnings }: SavedFile) {
  const changedCells = warnings.find(({ code }) => code === "formulas_escaped")?.params?.count;
  return (
    <p class={changedCells ? "notice" : "soft"} role="status">
      Downloaded “<bdi>{name}</bdi>”.
      {typeof changedCells === "number" &&
        ` ${counted(changedCells, "cell")} got an apostrophe in front, so that a spreadsheet runs no formula. ` +
          "“CSV, exact” and the workbook change nothing."}
    </p>
  );
}
