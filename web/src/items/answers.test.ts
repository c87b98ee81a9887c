import assert from "node:assert/strict";
import { test } from "node:test";
import { inGroups } from "../api/items";
import { answered } from "../testing/samples";
import { answerBy, finalAnswer, isDisputed, isSameLabel, isTied, stillExists } from "./answers";
import { type Change, historyLine } from "./historyLines";

test("the order of a text's classes does not matter, and no class differs from no label", () => {
  assert.ok(isSameLabel(["a", "b"], ["b", "a"]));
  assert.ok(!isSameLabel([], null));
  assert.ok(!isSameLabel(["a, b"], ["a", "b"]));
});

test("a text is disputed until a final answer gives it its label", () => {
  assert.ok(isDisputed(answered("neg", ["ann", "pos"], ["bob", "neg"])));
  assert.ok(!isDisputed(answered("pos", ["ann", "pos"], ["bob", "pos"])));
  const settledTwice = answered("neg", ["ann", "pos", true], ["bob", "neg", true]);
  assert.ok(!isDisputed(settledTwice));
  assert.equal(finalAnswer(settledTwice)?.annotator, "bob");
});

test("a text is tied while no answer has the most votes, and nobody has settled it", () => {
  assert.ok(isTied(answered("neg", ["ann", "pos"], ["bob", "neg"])));
  assert.ok(isTied(answered("odd", ["ann", "pos"], ["bob", "neg"], ["cy", "odd"])));
  assert.ok(!isTied(answered("pos", ["ann", "pos"], ["bob", "neg"], ["cy", "pos"])));
  assert.ok(!isTied(answered("neg", ["ann", "pos"], ["bob", "neg", true])));
  assert.ok(!isTied(answered(null)));
});

test("the file's label is nobody's own answer", () => {
  const item = answered("pos", [null, "neg"], ["ann", "pos"]);
  assert.equal(answerBy(item, "ann")?.label, "pos");
  assert.equal(answerBy(item, "bob"), undefined);
});

test("a guess is gone with any of its classes", () => {
  assert.ok(stillExists([], ["a"]));
  assert.ok(!stillExists(["a", "old"], ["a", "new"]));
});

test("an edit says who, and a deletion also how many", () => {
  const change = (fields: Partial<Change>) => ({ source: "human", origin: "api", ...fields }) as Change;
  assert.equal(historyLine(change({ action: "edited", annotator: "ann" })), "ann edited it");
  assert.equal(historyLine(change({ action: "deleted", count: 1 })), "Someone deleted 1 text");
  assert.equal(historyLine(change({ action: "deleted", count: 1200 })), "Someone deleted 1,200 texts");
});

test("ids go into addresses by their encoded length, and none is lost", () => {
  const ids = [...Array(40).keys()].map((number) => `${"語".repeat(100)}${number}`);
  assert.deepEqual(inGroups(ids).flat(), ids);
  assert.equal(inGroups(ids)[0]?.length, 4);
  assert.equal(inGroups([...Array(200).keys()].map(String)).length, 1);
});
