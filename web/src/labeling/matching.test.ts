import assert from "node:assert/strict";
import { test } from "node:test";
import { matching } from "./matching";

test("the starts of a class's words find it, and the best match comes first", () => {
  const names = ["lost_card", "card_arrival", "card"];
  assert.deepEqual(matching(names, "ca ar"), ["card_arrival"]);
  assert.deepEqual(matching(names, "card"), ["card", "card_arrival", "lost_card"]);
});
