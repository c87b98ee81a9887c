import assert from "node:assert/strict";
import { test } from "node:test";
import { statusWith } from "../../testing/statuses";
import { measuresOf } from "./measures";
import { goalSentence, guaranteeSentence, guaranteeTerms } from "./status";
import { goalChanges, typedGoal } from "./typedGoal";

test("the guarantee counts texts, and never rounds in its own favour", () => {
  assert.equal(
    guaranteeSentence({ human: 1000, model: 2000, open: 0 }, 121 / 3000, 0.999),
    "You can be 99.9% sure that the model got at most 121 of the 3,000 texts wrong, which is 4.1%.",
  );
  assert.match(guaranteeSentence({ human: 30, model: 70, open: 0 }, 0.07, 0.95), /which is 7%/);
  assert.match(guaranteeSentence({ human: 30, model: 0, open: 0 }, 0, 0.95), /^Every label is a person’s/);
});

test("the terms say who judges a label, and that added texts have a certainty of their own", () => {
  const alone = { most_wrong: 5, confidence: 0.95, second_looks: false, loops: "one" } as const;
  assert.doesNotMatch(guaranteeTerms(alone), /two people|each lot/);
  assert.match(guaranteeTerms({ ...alone, second_looks: true, loops: "several" }), /two people.*each lot/);
});

test("a goal goes through its form unchanged, and only edits are sent", () => {
  const goal = { max_error: 0.07, confidence: 0.999, max_answers: 1500 };
  assert.deepEqual(typedGoal(goal), { maxError: "7", confidence: "99.9", maxAnswers: "1500" });
  assert.deepEqual(goalChanges(typedGoal(goal)), goal);
  assert.deepEqual(goalChanges({ maxAnswers: "" }), { max_answers: null });
  assert.match(goalSentence(goal), /at most 7% .* at most 1,500 answers/);
});

test("a figure says what it rests on, and one that nothing measures is left out", () => {
  const accuracy = { estimate: 0.85, low: 0.8, high: 0.89, items: 295 };
  const unmeasured = { estimate: null, low: 0, high: 1, items: 0 };
  const [rough, ...others] = measuresOf(statusWith({ accuracy, people_error: unmeasured }));
  assert.deepEqual(others, []);
  assert.equal(rough?.value, "85%");
  assert.match(rough?.meaning ?? "", /80% to 89%, going by 295 labels.*rough/);
  assert.doesNotMatch(measuresOf(statusWith({ accuracy, stage: "done" }))[0]?.meaning ?? "rough", /rough/);
});

test("a finished pool's accuracy is said to be of the model's own share", () => {
  const accuracy = { estimate: 0.94, low: 0.87, high: 0.98, items: 94 };
  const counts = { human: 400, model: 600, open: 0 };
  assert.match(measuresOf(statusWith({ accuracy, stage: "close" }))[0]?.meaning ?? "", /all its guesses/);
  assert.match(measuresOf(statusWith({ accuracy, stage: "done", counts }))[0]?.meaning ?? "", /left to it/);
});
