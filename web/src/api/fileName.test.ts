import assert from "node:assert/strict";
import { test } from "node:test";
import { fileName } from "./fileName";

test("an ending goes before the last suffix, in any script", () => {
  assert.equal(fileName('attachment; filename="v1.2.csv"', "labels"), "v1.2-labels.csv");
  assert.equal(
    fileName(`attachment; filename="__.csv"; filename*=UTF-8''%E5%A4%96%E5%8D%96.csv`, "finds"),
    "外卖-finds.csv",
  );
  assert.equal(fileName('attachment; filename="films-picks.jsonl"'), "films-picks.jsonl");
  assert.equal(fileName("", "copy"), "download-copy");
});
