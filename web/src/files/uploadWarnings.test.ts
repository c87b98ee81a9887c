import assert from "node:assert/strict";
import { test } from "node:test";
import type { Notice, Pool } from "../api/types";
import type { Preview } from "../api/uploads";
import { classWarnings, newWarnings } from "./uploadWarnings";

const notice = (code: string, params = {}): Notice => ({ code, detail: code, params });
const poolWith = (warnings: Notice[], classes: string[] = []) => ({ warnings, classes }) as Pool;

test("a doubt about a class ends with the class", () => {
  const warnings = [notice("unlabeled_marker", { label: "-1" }), notice("blank_rows", { count: 2 })];
  assert.deepEqual(classWarnings(poolWith(warnings, ["-1", "good"])), warnings.slice(0, 1));
  assert.deepEqual(classWarnings(poolWith(warnings, ["good"])), []);
});

test("an upload tells only what neither its preview nor an earlier upload has told", () => {
  const [old, previewed, late] = [notice("blank_texts", { count: 1 }), notice("title_skipped"), notice("blank_rows")];
  const preview = { warnings: [previewed] } as Preview;
  assert.deepEqual(newWarnings(poolWith([old, previewed, late]), preview, poolWith([old])), [late]);
});
