import assert from "node:assert/strict";
import { test } from "node:test";
import { statusWith } from "../../testing/statuses";
import { needsOf } from "./needsOf";

const pathsOf = (...changes: Parameters<typeof statusWith>) =>
  needsOf(statusWith(...changes)).map(({ remedy }) => remedy?.path);

test("a need leads to where it can be seen to", () => {
  assert.deepEqual(pathsOf({}), []);
  assert.deepEqual(pathsOf({ ties: 2 }, { classes: [] }), ["settings/topics", "review"]);
  const warnings = [{ code: "annotator_stands_apart", detail: "", params: { annotator: "a/b" } }];
  assert.deepEqual(pathsOf({ warnings }), ["browse/annotator=a%2Fb"]);
});

test("added texts are announced until they are done", () => {
  assert.match(needsOf(statusWith({ texts_added: 1 }))[0]?.text ?? "", /^1 text was added/);
  assert.deepEqual(needsOf(statusWith({ texts_added: 1, done: true })), []);
});

test("a warning that the app does not know is still shown", () => {
  const warnings = [
    { code: "from_a_later_release", detail: "Look at this.", params: {} },
    { code: "new_topic", detail: "This has its own place.", params: {} },
  ];
  assert.deepEqual(needsOf(statusWith({ warnings })), [{ text: "Look at this.", remedy: undefined }]);
});

test("a class that nobody has used is not said to have lost a large part of its texts", () => {
  const warnings = [{ code: "class_missed", detail: "A large part.", params: { classes: ["other"] } }];
  const textWith = (human: number) => {
    const classes = [{ name: "other", human, model: 0, missed: { estimate: 1, low: 0, high: 21 } }];
    return needsOf(statusWith({ warnings, classes }))[0]?.text ?? "";
  };
  assert.match(textWith(0), /^No text is labeled “other”/);
  assert.equal(textWith(2), "A large part.");
});
