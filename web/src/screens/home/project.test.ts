import assert from "node:assert/strict";
import { test } from "node:test";
import { firstScreen, proposedProject, setUp } from "./project";

const EMPTY_POOL = { classes: [], multi_label: false };

test("a pool is named after its file, unless the file knows better", () => {
  assert.equal(proposedProject("week 1.2.csv.gz", undefined).name, "week 1.2");
  const { name, goal, maxError } = proposedProject("Q3 copy.csv", { name: "Q3?", target: "a", goal: { max_error: 0 } });
  assert.deepEqual([name, goal, maxError], ["Q3?", "find", "0"]);
});

test("a lone class to find gets another beside it", () => {
  const finding = (target: string) => setUp(EMPTY_POOL, { ...proposedProject("a", undefined), goal: "find", target });
  assert.deepEqual(finding(" spam ").add_classes, ["spam", "other"]);
  assert.deepEqual(finding("Other").add_classes, ["Other", "the rest"]);
});

test("a pool with nothing to choose between starts at its topics", () => {
  assert.deepEqual(firstScreen({ classes: ["a"], multi_label: false }, "label"), ["settings", "topics"]);
  assert.deepEqual(firstScreen({ classes: ["a"], multi_label: true }, "label"), ["label"]);
});
