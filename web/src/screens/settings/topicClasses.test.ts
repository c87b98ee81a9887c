import assert from "node:assert/strict";
import { test } from "node:test";
import { classesOfTopics, proposedNames } from "./topicClasses";

test("no two topics get the same name by chance", () => {
  const words = [["card", "lost", "stolen"], ["card", "lost", "found"], ["card", "lost"], []];
  const names = proposedNames(words.map((each) => ({ words: each })));
  assert.deepEqual(names, ["card lost", "card lost found", "topic 3", "topic 4"]);
});

test("topics with one name become one class with all their words", () => {
  const ticked = [
    { name: "Cards", words: ["card", "lost"] },
    { name: " cards ", words: ["card", "pin"] },
    { name: " ", words: ["fee"] },
  ];
  assert.deepEqual(classesOfTopics(ticked), [{ name: "Cards", description: "card, lost, pin" }]);
});
