import assert from "node:assert/strict";
import { test } from "node:test";
import { messageOf } from "./messages";

const worded = (code: string, params: Record<string, unknown>) => messageOf({ code, detail: "As stored.", params });

test("a message says where a hidden control is", () => {
  assert.match(worded("bad_encoding", { encoding: "utf-8" }), /“Encoding”. See “More about the file”.$/);
  assert.doesNotMatch(worded("ambiguous_sheet", { sheets: ["May", "June"] }), /More about/);
});

test("one row is not several", () => {
  assert.equal(worded("blank_rows", { count: 1 }), "1 empty row was left out.");
});

test("a user’s words that look like the service’s fields stay as they are", () => {
  assert.match(
    worded("no_label_column", { columns: ["text_column", "header=false"] }),
    /^“text_column”, “header=false”/,
  );
  assert.match(worded("similar_labels", { groups: [["simulate", "simulate."]] }), /“simulate”, “simulate.”/);
});

test("a warning that was stored without params shows its detail", () => {
  assert.equal(worded("similar_labels", {}), "As stored.");
});
