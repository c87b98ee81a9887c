import assert from "node:assert/strict";
import { test } from "node:test";
import type { Notice, PoolProgress, Schemas } from "../api/types";
import { haltOf } from "./halts";

const warned = (...warnings: Partial<Notice>[]) => haltOf({ progress: { done: false, warnings } as PoolProgress });
const searched = (unread: number) => haltOf({ recall: { unread } as Schemas["Recall"] });

test("an empty batch is the end only if the service says so", () => {
  assert.equal(haltOf({ progress: { done: true } as PoolProgress }), "done");
  assert.equal(warned(), "waiting");
  assert.equal(warned({ code: "new_topic" }, { code: "held_by_others" }), "held");
});

test("a tie needs a reviewer, and a second look only a colleague", () => {
  assert.equal(warned({ code: "needs_another_person", params: { count: 2 } }), "ties");
  assert.equal(warned({ code: "needs_another_person", params: { count: 2, until: "2030-01-01" } }), "second_look");
  assert.equal(warned({ code: "waiting_for_colleague" }), "second_look");
});

test("a search with unread texts and none to give is waiting for colleagues", () => {
  assert.equal(searched(0), "found");
  assert.equal(searched(5), "held");
});
