import assert from "node:assert/strict";
import { test } from "node:test";
import { isLocalLink, isSameName, peopleOf, summaryOf } from "./people";

test("everyone is listed once, the newest member first, also those whose link has ended", () => {
  const members = [
    { id: "1", name: "first", role: "annotator" },
    { id: "2", name: "second", role: "reviewer" },
  ] as const;
  const answerers = [
    { name: "gone", labels: 7 },
    { name: "first", labels: 1 },
  ];
  assert.deepEqual(
    peopleOf("Lead", [...members], answerers).map((person) => `${person.name}: ${summaryOf(person)}`),
    [
      "second: Reviewer · 0 answers",
      "first: Annotator · 1 answer",
      "Lead: You · 0 answers",
      "gone: No link · 7 answers",
    ],
  );
});

test("a name in another case is the same name", () => {
  assert.ok(isSameName(" lead", "Lead"));
  assert.ok(!isSameName("Leader", "Lead"));
});

test("a link to this computer is told from one that others can open", () => {
  for (const host of ["127.0.0.1:8000", "localhost", "[::1]:8000"]) assert.ok(isLocalLink(`http://${host}/#join/k`));
  for (const host of ["192.168.1.5", "localhost.example"]) assert.ok(!isLocalLink(`http://${host}/#join/k`));
});
