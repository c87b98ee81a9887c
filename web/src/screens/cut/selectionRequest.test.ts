import assert from "node:assert/strict";
import { test } from "node:test";
import type { Pool } from "../../api/types";
import { lacksTarget } from "./pickSettings";
import { stillTrue } from "./pickWarnings";
import { type CutSettings, initialSettings, selectionRequest } from "./selectionRequest";

const poolOf = (labeled: number, unlabeled: number, target?: string) =>
  ({ counts: { labeled, unlabeled, items: labeled + unlabeled }, classes: ["ham", "junk"], target }) as Pool;

const requestFor = (pool: Pool, changes: Partial<CutSettings> = {}) =>
  selectionRequest(pool, { ...initialSettings(pool), ...changes });

test("a training set comes from the larger part of the pool", () => {
  assert.equal(requestFor(poolOf(1499, 1)).prune, true);
  assert.equal(requestFor(poolOf(1300, 200)).prune, true);
  assert.equal(requestFor(poolOf(20, 1480)).prune, undefined);
  assert.equal(requestFor(poolOf(1499, 1)).share, 0.1);
});

test("a person's choice of the part holds while both parts have texts", () => {
  assert.equal(requestFor(poolOf(1499, 1), { among: "unlabeled" }).prune, undefined);
  assert.equal(requestFor(poolOf(0, 1500), { among: "labeled" }).prune, undefined);
  assert.equal(requestFor(poolOf(1499, 1), { among: "labeled", purpose: "label" }).prune, undefined);
});

test("a remembered class that has been renamed is never asked for", () => {
  const remembered = { purpose: "find", target: "spam" } as const;
  assert.equal(requestFor(poolOf(5, 5, "junk"), remembered).target, "junk");
  assert.ok(lacksTarget(poolOf(5, 5), { ...initialSettings(poolOf(5, 5)), ...remembered }));
});

test("a warning about a class that is gone goes with it", () => {
  const about = (params: Record<string, unknown>) => ({ code: "", detail: "", params });
  const warnings = [about({ classes: ["spam"] }), about({ label: "spam" }), about({ label: "ham" }), about({})];
  assert.deepEqual(stillTrue(warnings, poolOf(5, 5)), warnings.slice(2));
});
