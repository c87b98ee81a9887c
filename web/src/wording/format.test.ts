import assert from "node:assert/strict";
import { test } from "node:test";
import { listed, shortened, timeLeft } from "./format";

test("the time that is left has the unit that suits it", () => {
  assert.deepEqual([0, 70, 600, 7000].map(timeLeft), [
    "Less than a minute left",
    "About 1 minute left",
    "About 10 minutes left",
    "About 2 hours left",
  ]);
});

test("a long text or list is cut between characters, and says so", () => {
  assert.equal(shortened("😀😀😀", 2), "😀😀…");
  assert.equal(listed(["ham", "spam", "eggs"], 2), "“ham”, “spam” and 1 more");
});
