import assert from "node:assert/strict";
import { test } from "node:test";
import { messageOf } from "./messages";

const DETAIL = "The service's own words.";
const SERVICE_WORDS = /\b(items?|candidates?|audit|nats|purpose|prune|validation|undefined|NaN)\b|\b1 (\w+ )?texts/;

const said = (code: string, params: Record<string, unknown>) => messageOf({ code, detail: DETAIL, params });

test("a message that counts one thing has a lead's words and no plural", () => {
  const notices = {
    answers_not_counted: { count: 1 },
    bound_above_goal: { error_bound: 0.07, max_error: 0.04 },
    checks_waiting: { count: 1, job_id: "job" },
    fewer_than_requested: { count: 1, size: 5, candidates: 3, duplicates: "drop" },
    label_unchecked: { ids: ["a"] },
    labeled_items_left_out: { candidates: 1, labeled: 1499 },
    skipped_left_out: { count: 1 },
    texts_out_of_reach: { count: 1 },
    too_few_labels: { candidates: 0, validation: 0, labeled: 1, class_count: 1 },
    validation_left_out: { count: 1 },
  };
  for (const [code, params] of Object.entries(notices)) {
    assert.notEqual(said(code, params), DETAIL, code);
    assert.doesNotMatch(said(code, params), SERVICE_WORDS, code);
  }
});

test("a refused write says what the colleague did", () => {
  assert.match(said("stale", { ids: ["a"], edited: ["a"], settled: [] }), /edited this text/);
  assert.match(said("stale", { ids: ["a"], edited: [], settled: ["a"] }), /settled this text/);
  assert.equal(said("stale", { fields: ["guidelines"] }), DETAIL);
});

test("the detail stands where the code is unknown, or the params are of another kind or missing", () => {
  assert.equal(said("from_a_later_release", { count: 1 }), DETAIL);
  assert.equal(said("fewer_than_requested", { count: 1, sizes: [5] }), DETAIL);
  assert.equal(said("skipped_left_out", {}), DETAIL);
});
