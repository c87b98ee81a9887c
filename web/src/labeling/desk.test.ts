import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { api, pause } from "../api/client";
import type { LabelEntry } from "../api/types";
import { toasts } from "../state/toasts";
import { Desk } from "./desk";
import type { Answered, Halt, Supply } from "./questions";

/** The service's side: the texts that it wants read, and the answers that it has stored. */
class Service implements Supply {
  wanted: string[] = [];
  halt: Halt = "done";
  stored: LabelEntry[] = [];
  earlier: Answered[] = [];
  versions = new Map<string, number>();
  /** By id, the pool version of the last answer. Every desk here has the same name. */
  answeredIn = new Map<string, number>();
  poolVersion = 1;
  settled = new Set<string>();
  isDown = false;
  storedWhenGivenBack: number | null = null;
  saving: Promise<unknown> = Promise.resolve();

  async nextBatch(inHand: ReadonlySet<string>) {
    if (this.isDown) throw new Error("down");
    const ids = [...this.wanted];
    const questions = await Promise.all(ids.filter((id) => !inHand.has(id)).map((id) => this.reread(id)));
    return { ids, questions, halt: this.halt };
  }
  async reread(id: string) {
    const version = this.versions.get(id) ?? 1;
    return { id, text: `${id} v${version}`, version };
  }
  async earlierAnswers() {
    return this.earlier;
  }
  giveBack() {
    this.storedWhenGivenBack = this.stored.length;
  }
  async save(entry: LabelEntry): Promise<Response> {
    await this.saving;
    const id = String(entry.id);
    const changedIn = (versions: Map<string, number>) => ((versions.get(id) ?? 1) > (entry.seen ?? 0) ? [id] : []);
    const edited = changedIn(this.versions);
    const answered = changedIn(this.answeredIn);
    const settled = this.settled.has(id) ? [id] : [];
    if (edited.length + settled.length + answered.length > 0) {
      return Response.json({ code: "stale", detail: "", params: { edited, settled, answered } }, { status: 409 });
    }
    this.stored.push(entry);
    this.wanted = this.wanted.filter((other) => other !== id);
    this.answeredIn.set(id, ++this.poolVersion);
    return Response.json({ id: poolId, version: this.poolVersion, warnings: [] });
  }
}

let service: Service;
/** The outbox remembers what it has saved in a pool, so each test has its own. */
let poolId = "pool";
let close = () => {};
api.use({ onRequest: async ({ request }) => service.save((await request.json()).labels[0]) });

beforeEach(() => {
  close();
  toasts.value = [];
  service = new Service();
  poolId += "+";
});

/** Nothing here waits for the network, so a few turns of the event loop finish all that can be finished. */
async function settle(): Promise<void> {
  for (let turn = 0; turn < 5; turn++) await pause(0);
}

async function deskWith(...ids: string[]): Promise<Desk> {
  service.wanted = ids;
  const desk = new Desk(poolId, "ann", service);
  close = desk.open();
  await settle();
  return desk;
}

async function answer(desk: Desk, ...labels: (string | null)[]): Promise<void> {
  for (const label of labels) desk.answer(label);
  await settle();
}

function holdSaves(): () => Promise<void> {
  let letGo = () => {};
  service.saving = new Promise<void>((resolve) => {
    letGo = resolve;
  });
  return () => {
    letGo();
    return settle();
  };
}

const queued = (desk: Desk) => desk.queue.value.map(({ text }) => text);

test("the work is not called done while an answer is unsaved", async () => {
  const desk = await deskWith("a", "b");
  const letGo = holdSaves();
  await answer(desk, "x", "y");
  assert.deepEqual([desk.halt.value, queued(desk)], [null, []]);
  await letGo();
  assert.equal(desk.halt.value, "done");
  assert.deepEqual(service.stored, [
    { id: "a", annotator: "ann", seen: 1, label: "x" },
    { id: "b", annotator: "ann", seen: 1, label: "y" },
  ]);
});

test("a desk that waits goes on when there are texts, also one that it has answered before", async () => {
  service.halt = "held";
  const desk = await deskWith("a");
  await answer(desk, null);
  assert.equal(desk.halt.value, "held");
  service.wanted = ["a"];
  await desk.reconsider();
  assert.deepEqual([desk.halt.value, queued(desk)], [null, ["a v1"]]);
  await answer(desk, "x");
  assert.deepEqual(
    desk.trail.value.map(({ label }) => label),
    ["x"],
  );
});

test("texts that are no longer wanted leave the queue, but the one in view only when the work is done", async () => {
  const desk = await deskWith("a", "b", "c");
  service.wanted = ["c", "d"];
  await desk.reconsider();
  assert.deepEqual(queued(desk), ["a v1", "c v1", "d v1"]);
  service.wanted = [];
  await desk.reconsider();
  assert.deepEqual([desk.halt.value, queued(desk)], ["done", []]);
});

test("an edited text comes again after the one in view, and the refusal goes once it is answered", async () => {
  const desk = await deskWith("a", "b", "c");
  service.versions.set("a", 2);
  await answer(desk, "x");
  assert.deepEqual(queued(desk), ["b v1", "a v2", "c v1"]);
  assert.equal(desk.queue.value[1]?.formerText, "a v1");
  assert.deepEqual(desk.trail.value, []);
  assert.match(toasts.value[0]?.text ?? "", /edited/);
  await answer(desk, "y", "z");
  assert.deepEqual(service.stored.at(-1), { id: "a", annotator: "ann", seen: 2, label: "z" });
  assert.deepEqual(toasts.value, []);
});

test("a correction of a text that a reviewer has settled says so, and is not asked again", async () => {
  const desk = await deskWith("a", "b");
  await answer(desk, "x");
  service.settled.add("a");
  desk.step(1);
  await answer(desk, "y");
  assert.deepEqual(queued(desk), ["b v1"]);
  assert.match(toasts.value[0]?.text ?? "", /final label/);
});

test("a correction replaces this desk's own answer, whether that is saved yet or not", async () => {
  const desk = await deskWith("a", "b");
  const letGo = holdSaves();
  await answer(desk, "x");
  desk.step(1);
  await answer(desk, "y");
  await letGo();
  desk.step(1);
  await answer(desk, "z");
  assert.deepEqual([service.stored.map(({ label }) => label), toasts.value], [["x", "y", "z"], []]);
});

test("an answer from another desk of the same name stays, and the queue drops what was answered there", async () => {
  const desk = await deskWith("a", "b", "c", "d");
  const letGo = holdSaves();
  await answer(desk, "here");
  service.answeredIn.set("a", 2).set("c", 3);
  service.wanted = ["b", "d"];
  service.earlier = [{ question: { id: "a", text: "a", version: 2 }, label: "there" }];
  await letGo();
  assert.deepEqual([service.stored, queued(desk)], [[], ["b v1", "d v1"]]);
  assert.deepEqual(desk.trail.value, service.earlier);
  assert.match(toasts.value[0]?.text ?? "", /another screen/);
});

test("a batch is given back only after its answers are saved", async () => {
  const desk = await deskWith("a", "b");
  const letGo = holdSaves();
  await answer(desk, "x");
  close();
  assert.equal(service.storedWhenGivenBack, null);
  await letGo();
  assert.equal(service.storedWhenGivenBack, 1);
});

test("an error goes when a later try works", async () => {
  service.isDown = true;
  const desk = await deskWith("a");
  assert.ok(desk.error.value);
  service.isDown = false;
  await desk.reconsider();
  assert.deepEqual([desk.error.value, queued(desk)], [null, ["a v1"]]);
});

test("recalled answers stand behind those that were given meanwhile", async () => {
  const desk = await deskWith("a", "b");
  service.earlier = ["a", "old"].map((id) => ({ question: { id, text: id }, label: "before" }));
  const recalling = desk.recallEarlierAnswers();
  await answer(desk, "now");
  await recalling;
  assert.deepEqual(
    desk.trail.value.map(({ question, label }) => `${question.id} ${label}`),
    ["a now", "old before"],
  );
});
