import assert from "node:assert/strict";
import { test } from "node:test";
import type { Item } from "../../api/types";
import { answered } from "../../testing/samples";
import { isStillSuspect, suspectsSentence } from "./suspects";
import { inTheirPlaces } from "./useQueue";

test("a suspect is gone once it is confirmed, corrected or unlabeled", () => {
  assert.ok(isStillSuspect(answered("neg", [null, "neg"]), "pos"));
  assert.ok(!isStillSuspect(answered("neg", [null, "neg"], ["ann", "neg", true]), "pos"));
  assert.ok(!isStillSuspect(answered("pos", ["bob", "pos"]), "pos"));
  assert.ok(!isStillSuspect(answered(null), "pos"));
});

test("the count says what is left, and when there are more than were listed", () => {
  const tally = { audited: 1500, suspects: 21, listed: 21, waiting: 1 };
  assert.equal(suspectsSentence(tally), "The model doubted 21 of 1,500 labels. 1 is left to review.");
  assert.match(suspectsSentence({ ...tally, waiting: 0 }), /None is left to review/);
  assert.match(suspectsSentence({ ...tally, suspects: 300, waiting: 0 }), /look again for the rest/);
});

test("rows in view keep their places, whatever comes or goes", () => {
  const items = ["new", "c", "a"].map((id) => ({ id }) as Item);
  const ids = inTheirPlaces(["a", "deleted", "c"], items).map(({ id }) => id);
  assert.deepEqual(ids, ["a", "c", "new"]);
});
