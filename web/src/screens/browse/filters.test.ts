import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, filtersIn, NO_FILTERS, queryOf } from "./filters";

test("any filters survive the address, and add no part to it", () => {
  for (const text of ["a/b #c", "50% & more+", "found", "skipped", "充值=?"]) {
    const filters = { words: text, label: text, state: "disputed", annotator: text, id: text };
    assert.doesNotMatch(addressOf(filters), /[/#]/);
    assert.deepEqual(filtersIn(addressOf(filters), "spam"), filters);
  }
  assert.equal(addressOf({ ...NO_FILTERS, words: "  " }), "");
});

test("other screens link to the finds and to a state", () => {
  assert.equal(queryOf(filtersIn("found", "spam")).label, "spam");
  assert.equal(queryOf(filtersIn("skipped", null)).split, "skipped");
});

test("a mangled address shows all texts", () => {
  for (const address of ["%E0%A4%A", "state=constructor", "constructor"]) {
    assert.deepEqual(filtersIn(address, null), NO_FILTERS);
  }
});
