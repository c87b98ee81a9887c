import assert from "node:assert/strict";
import { test } from "node:test";
import { statusWith } from "../../testing/statuses";
import { contentsOf } from "./contents";

test("a download says who labeled its texts, and how many have no label", () => {
  const [labels, rows] = contentsOf(statusWith({ completion: "j", counts: { human: 100, model: 700, open: 200 } }));
  assert.equal(labels.holds, "1,000 texts: 100 labeled by people and 700 by the model, and 200 with no label.");
  assert.deepEqual([labels.query.completion, rows?.query.completion], ["j", "j"]);
});

test("a search offers its finds first, and those are people's alone", () => {
  const recall = { target: 0.95, confidence: 0.95, reached: true, detail: "", unread: 900, more_to_read: 0 };
  const contents = contentsOf(statusWith({ completion: "j", search: { ...recall, label: "pos", found: 49 } }));
  assert.deepEqual(contents[0].query, { label: "pos", original: true, current: true });
  assert.match(contents[0].holds, /49 texts/);
  assert.equal(new Set(contents.map(({ ending }) => ending)).size, 3);
});
