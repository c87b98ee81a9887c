import assert from "node:assert/strict";
import { test } from "node:test";
import { matching } from "./matching";

test("the starts of a class's words find it, and the best match comes first", () => {
  const names = ["lost_card", "card_arrival", "card"];
  assert.deepEqual(matching(names, "ca ar"), ["card_arrival"]);
  assert.deepEqual(matching(names, "card"), ["card", "card_arrival", "lost_card"]);
});

test("the marks between a class's words need not be typed", () => {
  const names = ["top_up_failed", "top_up", "e-mail", "card lost", "Crédit/Débit", "2fa"];
  assert.deepEqual(matching(names, "topup"), ["top_up", "top_up_failed"]);
  assert.deepEqual(matching(names, "email"), ["e-mail"]);
  assert.deepEqual(matching(names, "cardlost"), ["card lost"]);
  assert.deepEqual(matching(names, "creditdeb"), ["Crédit/Débit"]);
  assert.deepEqual(matching(names, "top-up"), ["top_up", "top_up_failed"]);
  assert.deepEqual(matching(names, "fa"), ["top_up_failed", "2fa"]);
});

test("a mark alone finds only the classes that hold it", () => {
  assert.deepEqual(matching(["yes", "no", "?"], "?"), ["?"]);
});

test("any of 150 classes takes a few keys", () => {
  const names = ["card", "loan", "crédit"].flatMap((thing) => [...Array(50).keys()].map((n) => `${thing}_${n}`));
  assert.equal(matching(names, "37 lo")[0], "loan_37");
  assert.equal(matching(names, "cre 4")[0], "crédit_4");
});
