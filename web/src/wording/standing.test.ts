import assert from "node:assert/strict";
import { test } from "node:test";
import type { PoolProgress } from "../api/types";
import { standing, workLeft } from "./standing";

const running = {
  done: false,
  counts: { human: 50, model: 0, open: 1450 },
  answers: 50,
  answers_left: { estimate: 150, low: 80, high: 400 },
} as PoolProgress;

const searching = (reached: boolean) =>
  ({ ...running, search: { reached, found: 49, unread: 1200, more_to_read: 1, target: 0.95 } }) as PoolProgress;

test("a finished pool's header counts the model's labels too", () => {
  assert.equal(standing(running), "50 of 1,500 labeled");
  assert.equal(
    standing({ ...running, done: true, counts: { human: 250, model: 50, open: 0 } }),
    "Done: 300 texts labeled",
  );
});

test("a search is judged by its finds, and not by the loop", () => {
  assert.equal(standing(searching(true)), "Done: 49 found, 1,200 unread");
  assert.equal(workLeft(searching(true)), null);
  assert.equal(workLeft(searching(false))?.headline, "About 1 text to go");
});

test("a forecast comes with its range, and an exact number without one", () => {
  assert.equal(workLeft(running)?.shareDone, 0.25);
  assert.match(workLeft(running)?.remark ?? "", /80 to 400/);
  const exact = workLeft({ ...running, answers_left: { estimate: 1, low: 1, high: 1 } });
  assert.equal(exact?.headline, "1 answer to go");
  assert.doesNotMatch(exact?.remark ?? "", /Probably/);
});

test("the header suggests no end while a pool is empty, or labeled and short of its goal", () => {
  assert.match(standing({ ...running, counts: { human: 250, model: 50, open: 0 } }), /not done yet/);
  assert.equal(standing({ ...running, done: true, counts: { human: 0, model: 0, open: 0 } }), "No text to label");
});

test("labels that came with the file count as work done, and those of a finished lot do not", () => {
  assert.equal(workLeft({ ...running, answers: 0 })?.shareDone, 0.25);
  assert.equal(workLeft({ ...running, answers: 0, completion: "job" })?.shareDone, 0);
});
