import assert from "node:assert/strict";
import { test } from "node:test";
import { type Click, isSecondClick } from "./secondClick";

const first: Click = { clientX: 100, clientY: 260, timeStamp: 1000, detail: 1 };

test("a click is a second one if it comes soon and nearly on the same spot", () => {
  assert.ok(isSecondClick(first, { ...first, clientX: 110, timeStamp: 1400 }));
  assert.ok(!isSecondClick(first, { ...first, timeStamp: 2000 }));
  assert.ok(!isSecondClick(first, { ...first, clientY: 320, timeStamp: 1100 }));
  assert.ok(!isSecondClick(undefined, first));
});

test("buttons that are pressed with keys are never a double click", () => {
  const pressed = { clientX: 0, clientY: 0, timeStamp: 1000, detail: 0 };
  assert.ok(!isSecondClick(pressed, { ...pressed, timeStamp: 1100 }));
});
