// Drop a file, check its columns, and make a pool of it.

import { call } from "./api.js";
import { choice, failure, field, fill, guarded, h, shortened, table, warnings } from "./dom.js";

const PREVIEW_BYTES = 4 * 2 ** 20;
const ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman", "shift_jis", "gb18030", "big5", "cp949"];
const COLUMNS = ["text_column", "more_text", "label_column", "id_column"];
const TEXT_SETTINGS = {
  delimiter: ["Separator", [[",", "Comma"], [";", "Semicolon"], ["tab", "Tab"], ["|", "Bar"], ["none", "None: a text a line"]]],
  quote: ["Quotes", [['"', "Double"], ["'", "Single"], ["none", "Are plain text"]]],
  encoding: ["Encoding", ENCODINGS.map((name) => [name, name])],
};
// The service's remedies name its parameters.
const CONTROLS = {
  "with text_column, by name or by number from 1": "under Text column",
  text_column: "Text column",
  label_column: "Label column",
  id_column: "Id column",
  "add header=false": "set First row to “Is data”",
  "header=false": "First row to “Is data”",
  "header=true": "First row to “Is the header”",
  "quote=none": "Quotes to “Are plain text”",
  "name it, as in quote=\"'\"": "choose it under Quotes",
  'quote="': "Quotes to “Double”",
};
const inOurWords = ({ detail }) => ({ detail: detail.replace(RegExp(Object.keys(CONTROLS).join("|"), "g"), (name) => CONTROLS[name]) });

function form(file, options, bytes = file.size) {
  const body = new FormData();
  for (const [name, value] of Object.entries(options)) if (value) body.append(name === "more_text" ? "text_column" : name, value);
  body.append("file", file.slice(0, bytes), file.name);
  return body;
}

async function preview(place, file, options) {
  // A table's first lines are enough. Other files can only be read whole.
  const bytes = /\.(csv|tsv|txt|jsonl)$/i.test(file.name) ? PREVIEW_BYTES : file.size;
  let found = await call("POST", "previews", form(file, options, bytes));
  if (found.error && bytes < file.size) found = await call("POST", "previews", form(file, options)); // the cut may be the cause
  const setting = (title, name, choices) => {
    const select = choice(choices, options[name]);
    const stale = { sheet: COLUMNS, header: COLUMNS, text_column: ["more_text"] }[name] ?? [];
    const others = Object.fromEntries(Object.entries(options).filter(([other]) => !stale.includes(other)));
    select.onchange = guarded(place, () => preview(place, file, { ...others, [name]: select.value }));
    return field(title, select);
  };
  const columns = [["", "Automatic"], ...found.columns.map((name, i) => [name.trim() || `${i + 1}`, name.trim() || `Column ${i + 1}`])];
  const status = h("div");
  const create = guarded(status, async () => {
    fill(status, h("p.quiet", { role: "status" }, "Uploading…"));
    location.hash = `${(await call("POST", "pools", form(file, { ...options, name: file.name }))).id}/select`;
  });
  const rows = found.items.map((item, i) => [item.id ?? i, shortened(item.text, 200), item.label ?? "–"]);
  fill(
    place,
    h(
      "section.card",
      {},
      h("h2", {}, `Check the columns of ${file.name}`),
      h(
        "div.row",
        {},
        found.sheets.length > 1 && setting("Sheet", "sheet", [["", "Automatic"], ...found.sheets.map((name) => [name, name])]),
        setting("Text column", "text_column", columns),
        options.text_column && setting("Join it with", "more_text", [["", "Nothing"], ...columns.slice(1)]),
        setting("Label column", "label_column", columns),
        setting("Id column", "id_column", columns),
        setting("First row", "header", [["", "Automatic"], ["true", "Is the header"], ["false", "Is data"]]),
        !/\.(xlsx|parquet)(\.gz)?$/i.test(file.name) && Object.entries(TEXT_SETTINGS).map(([name, [title, choices]]) => setting(title, name, [["", "Automatic"], ...choices])),
      ),
      found.error ? failure(inOurWords(found.error)) : table(["Id", "Text", "Label"], rows, 1),
      warnings(found.warnings.map(inOurWords)),
      !found.error && h("div.row", {}, h("button.primary", { onclick: create }, "Create pool")),
      status,
    ),
  );
}

export function uploadView(view) {
  const [place, input] = [h("div"), h("input", { type: "file", ariaLabel: "File" })];
  input.onchange = guarded(place, async () => {
    fill(place, input.files.length > 0 && h("p.quiet", { role: "status" }, "Reading…"));
    if (input.files.length) await preview(place, input.files[0], {});
  });
  fill(
    view,
    h("h1", {}, "Which texts are worth labeling?"),
    h("p.quiet", {}, "Give Entropick your texts, with or without labels. It picks the ones that teach a model most."),
    h("label.drop", {}, h("strong", {}, "Drop a file here, or choose one"), "CSV, Excel, JSON, Parquet, a text a line, or an export from Label Studio, doccano or Prodigy", input),
    place,
  );
}
