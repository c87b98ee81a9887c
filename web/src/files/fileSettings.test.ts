import assert from "node:assert/strict";
import { test } from "node:test";
import { AUTOMATIC, asFields, columnKeys, withFirstRowAsData, withoutMissingColumns } from "./fileSettings";

test("a column whose name repeats goes by a number that is no other column’s name", () => {
  assert.deepEqual(columnKeys(["2", "a", "A", ""]), ["2", "02", "3", "4"]);
});

test("a choice stays with its column when the first row becomes data", () => {
  const choice = { text_column: "lost card", label_column: "3", annotatorColumns: ["3", "1"] };
  assert.deepEqual(withFirstRowAsData(choice, ["3", "lost card", "1"]), {
    header: "false",
    text_column: "column_2",
    label_column: "column_1",
    annotatorColumns: ["column_1", "column_3"],
  });
});

test("a column that the file lacks is no longer chosen", () => {
  const choice = { text_column: "Body", label_column: "mood", id_column: "", label_columns: ["x", "y"], quote: "'" };
  const left = { text_column: "body", id_column: "", label_columns: ["y"], quote: "'" };
  assert.deepEqual(withoutMissingColumns(choice, ["body", "y"]), left);
});

test("columns for classes are sent without the settings that they replace", () => {
  const settings = { ...AUTOMATIC, multi_label: true, label_column: "a", label_separator: ";", label_columns: ["x"] };
  const { label_column, label_separator, label_columns } = asFields(settings);
  assert.deepEqual([label_column, label_separator, label_columns], ["", undefined, ["x"]]);
});
