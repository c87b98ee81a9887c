import assert from "node:assert/strict";
import { test } from "node:test";
import type { Schemas } from "../../api/types";
import { expense, limitOf, money, suggestedLimit } from "./spending";

type Result = Schemas["SuggestionsResult"];

const resultWith = (changes: Partial<Result>) =>
  ({ tokens: { input: 12_000, output: 500 }, cost: null, ...changes }) as Result;

test("a small cost never reads as nothing", () => {
  assert.deepEqual([0.00042, 0.5, 1234.567].map(money), ["0.00042", "0.50", "1,234.57"]);
  assert.equal(expense(resultWith({})), "12,500 tokens");
});

test("the suggested limit is round and above the estimate, in tokens where the LLM has no price", () => {
  const limits = [null, 0, 0.14, 33].map((cost) => suggestedLimit(resultWith({ cost, suggested: 1000 })));
  assert.deepEqual(limits, [30_000, 30_000, 0.3, 70]);
});

test("the limit for a few texts has room for the most that one request could cost", () => {
  assert.equal(suggestedLimit(resultWith({ cost: 0.4, suggested: 2 })), 5);
});

test("the bar measures what the job was limited by", () => {
  assert.deepEqual(limitOf(resultWith({ cost: 0.5, max_cost: 2 })), { words: "2.00", spent: 0.25 });
  assert.deepEqual(limitOf(resultWith({ cost: 0.5, max_tokens: 25_000 })), { words: "25,000 tokens", spent: 0.5 });
  assert.equal(limitOf(resultWith({})), null);
});
