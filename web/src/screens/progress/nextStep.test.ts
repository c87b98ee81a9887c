import assert from "node:assert/strict";
import { test } from "node:test";
import { statusWith } from "../../testing/statuses";
import { nextStepOf } from "./nextStep";

function closing(left: number, ties: number) {
  const answers_left = { estimate: left, low: left, high: left };
  return nextStepOf(statusWith({ stage: "close", answers_left, ties }).progress);
}

test("people are asked to go on labeling only while there are texts for them", () => {
  assert.equal(closing(8, 7).link, "Go on labeling");
  assert.equal(closing(7, 7).link, null);
  assert.match(closing(7, 7).now, /Only tied answers/);
  assert.equal(closing(0, 0).link, "Finish the pool");
});
