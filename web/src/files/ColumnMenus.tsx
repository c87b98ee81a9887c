import { useEffect, useRef } from "preact/hooks";
import { asChoices, type Choices, Menu, TextField, Tick, Ticks } from "../components/fields";
import { MORE_ABOUT_THE_FILE, namesHiddenControl } from "../wording/fileMessages";
import { shortened } from "../wording/format";
import { messageOf } from "../wording/messages";
import { columnKeys } from "./fileSettings";
import type { UploadForm } from "./useUploadForm";

const LONGEST_NAME = 60;

const AUTOMATIC = ["", "Automatic"] as const;
const NONE = ["", "None"] as const;

const HEADERS: Choices = [AUTOMATIC, ["true", "Is the header"], ["false", "Is data"]];
const DELIMITERS: Choices = [
  AUTOMATIC,
  [",", "Comma"],
  [";", "Semicolon"],
  ["tab", "Tab"],
  ["|", "Bar"],
  ["none", "None"],
];
const QUOTES: Choices = [AUTOMATIC, ['"', "Double"], ["'", "Single"], ["none", "Are plain text"]];
const ENCODINGS: Choices = [
  AUTOMATIC,
  ["utf-8", "UTF-8"],
  ["utf-16", "UTF-16"],
  ["cp1252", "Western (cp1252)"],
  ["cp1250", "Central European (cp1250)"],
  ["cp1251", "Cyrillic (cp1251)"],
  ["cp1253", "Greek (cp1253)"],
  ["cp1254", "Turkish (cp1254)"],
  ["cp1255", "Hebrew (cp1255)"],
  ["cp1256", "Arabic (cp1256)"],
  ["mac_roman", "Mac Roman"],
  ["shift_jis", "Japanese (Shift JIS)"],
  ["gb18030", "Chinese (GB 18030)"],
  ["big5", "Chinese (Big5)"],
  ["cp949", "Korean (cp949)"],
];

/** A file that cannot be read has no columns. The menus keep the last ones, so that the setting can be put right. */
function useLastKnown(names: string[] = []): string[] {
  const known = useRef(names);
  if (names.length > 0) known.current = names;
  return known.current;
}

function columnChoices(names: string[]): Choices {
  return columnKeys(names).map((key, index) => {
    const name = shortened(names[index] ?? "", LONGEST_NAME);
    return [key, key === names[index] ? name : `${name} (column ${index + 1})`.trim()];
  });
}

export function ColumnMenus({ upload, isNewPool }: { upload: UploadForm; isNewPool: boolean }) {
  const { values, bind } = upload.form;
  const preview = upload.preview.value;
  const sheets = useLastKnown(preview?.sheets);
  const columns = columnChoices(useLastKnown(preview?.columns));
  // A labeling tool's export has its labels under questions or tags, which only the refusal lists.
  const doubt = preview?.error?.code === "ambiguous_column" ? preview.error.params : undefined;
  const tags = useLastKnown(doubt?.option === "label_column" ? (doubt.columns as string[] | undefined) : []);
  const labelColumns = [...columns, ...asChoices(tags.filter((tag) => !columns.some(([key]) => key === tag)))];

  return (
    <>
      <div class="fields">
        {sheets.length > 1 && <Menu label="Sheet" {...bind("sheet")} choices={[AUTOMATIC, ...asChoices(sheets)]} />}
        <Menu label="Text column" {...bind("text_column")} choices={[AUTOMATIC, ...columns]} />
        {values.text_column && <Menu label="Joined with" {...bind("joinedColumn")} choices={[NONE, ...columns]} />}
        <Menu label="Label column" {...bind("label_column")} choices={[AUTOMATIC, ...labelColumns]} />
      </div>
      {isNewPool && !preview?.pool?.multi_label && <Tick label="Several labels for a text" {...bind("multi_label")} />}
      {values.multi_label && (
        <TextField
          label="Between labels"
          hint="What separates them in a cell, such as ; or |"
          {...bind("label_separator")}
        />
      )}
      <MoreAboutTheFile upload={upload} columns={columns} />
    </>
  );
}

/** It opens by itself when a message sends the reader to one of its controls. */
function MoreAboutTheFile({ upload, columns }: { upload: UploadForm; columns: Choices }) {
  const { values, bind } = upload.form;
  const { error, warnings = [] } = upload.preview.value ?? {};
  const isNeeded = (error ? [error] : warnings).map(messageOf).some(namesHiddenControl);
  const isText = !/\.(xlsx|parquet)$/i.test(upload.file.name);
  const details = useRef<HTMLDetailsElement>(null);

  useEffect(() => {
    if (isNeeded && details.current) details.current.open = true;
  }, [isNeeded]);

  return (
    <details ref={details}>
      <summary>{MORE_ABOUT_THE_FILE}</summary>
      <div class="fields">
        <Menu label="First row" {...bind("header")} choices={HEADERS} />
        {isText && <Menu label="Separator" {...bind("delimiter")} choices={DELIMITERS} />}
        {isText && <Menu label="Quotes" {...bind("quote")} choices={QUOTES} />}
        {isText && <Menu label="Encoding" {...bind("encoding")} choices={ENCODINGS} />}
        <Menu label="Id column" {...bind("id_column")} choices={[AUTOMATIC, ...columns]} />
        <Menu label="Annotator column" {...bind("annotator_column")} choices={[NONE, ...columns]} />
        <Menu label="Ignore the column" {...bind("ignore_column")} choices={[NONE, ...columns]} />
        <TextField label="Label that means unlabeled" {...bind("unlabeled")} />
      </div>
      {values.multi_label ? (
        <Ticks label="A column for each class" {...bind("label_columns")} choices={columns} />
      ) : (
        <Ticks label="A column for each annotator" {...bind("annotatorColumns")} choices={columns} />
      )}
    </details>
  );
}
