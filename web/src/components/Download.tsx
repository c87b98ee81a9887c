import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { allSaved } from "../state/outbox";
import { ActionForm } from "./actions";
import { type Choices, Menu } from "./fields";

export const TABLE_FORMATS = [
  ["csv", "CSV"],
  ["xlsx", "Excel workbook"],
  ["jsonl", "JSON Lines"],
] as const;

interface Props<Format extends string> {
  label: string;
  formats: Choices<Format | "csv">;
  download: (format: Format | "csv") => Promise<void>;
  children?: ComponentChildren;
}

export function Download<Format extends string>({ label, formats, download, children }: Props<Format>) {
  const [format, setFormat] = useState<Format | "csv">("csv");
  return (
    <ActionForm isRow submitLabel={label} action={() => allSaved().then(() => download(format))}>
      <Menu label="Format" value={format} onChange={setFormat} choices={formats} />
      {children}
    </ActionForm>
  );
}
