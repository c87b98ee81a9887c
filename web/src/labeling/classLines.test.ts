import assert from "node:assert/strict";
import { test } from "node:test";
import { classChanges, parseClassLines } from "./classLines";

const namesIn = (lines: string) => parseClassLines(lines).map(({ name }) => name);

test("a list on one line is several classes", () => {
  assert.deepEqual(namesIn("billing, shipping, account"), ["billing", "shipping", "account"]);
  assert.deepEqual(namesIn("a;b,\nc, A"), ["a", "b", "c"]);
  assert.deepEqual(namesIn("好评，差评、中评"), ["好评", "差评", "中评"]);
  assert.deepEqual(namesIn("1,2,3"), ["1", "2", "3"]);
});

test("a comma stays in a description, before a colon, in brackets and in a number", () => {
  assert.deepEqual(parseClassLines("billing: fees, refunds"), [{ name: "billing", description: "fees, refunds" }]);
  assert.deepEqual(namesIn("Arts, culture:\nfruit (apples, pears), over 1,000"), [
    "Arts, culture",
    "fruit (apples, pears)",
    "over 1,000",
  ]);
});

test("a class that the pool has is described, and not added again", () => {
  assert.deepEqual(classChanges({ classes: ["Spam"] }, parseClassLines("spam: junk\nham")), {
    add_classes: ["ham"],
    class_descriptions: { Spam: "junk" },
  });
});
