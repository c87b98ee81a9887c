import assert from "node:assert/strict";
import { test } from "node:test";
import { apiKey, enterKey, isLockedOut, isMembersKey, pause } from "../api/client";
import { becomeHolderOf, keyOfLink } from "./joining";
import { unsaved } from "./outbox";

const ANSWER = { poolId: "pool", entry: { id: "a", label: "x" }, excerpt: "" };

test("a link still works with a sentence's end stuck to it", () => {
  for (const end of ["", ".", ")", "%22"]) assert.equal(keyOfLink(`epm_12ab${end}`), "epm_12ab");
});

test("a link with no key is a member's that does not work, and never the operator's", () => {
  for (const written of ["", "ep", "%E2%80%9C"]) assert.ok(isMembersKey(keyOfLink(written)));
});

test("the key changes only when the earlier person's answers are saved", async () => {
  enterKey("epm_first");
  unsaved.value = [ANSWER];
  const changing = becomeHolderOf("epm_second");
  await pause(5);
  assert.equal(apiKey.value, "epm_first");
  unsaved.value = [];
  await changing;
  assert.equal(apiKey.value, "epm_second");
});

test("a new link takes over at once from an ended one, and the unsaved answers stay", async () => {
  unsaved.value = [ANSWER];
  isLockedOut.value = true;
  await becomeHolderOf("epm_new");
  assert.deepEqual([apiKey.value, isLockedOut.value, unsaved.value], ["epm_new", false, [ANSWER]]);
});
