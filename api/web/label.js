// Label the current batch from the keyboard. Each answer is stored before the next text shows.

import { annotator, keep, keepBatch, kept, setAnnotator } from "./annotator.js";
import { call, currentItems, run } from "./api.js";
import { count, field, fill, guarded, h, percent, warnings } from "./dom.js";
import { suspectsPanel } from "./suspects.js";

const BATCH = 20;
const ADVICE = { too_early: "Too early to tell", unknown: "Cannot tell", keep_labeling: "Keep labeling", consider_stopping: "Consider stopping" };

function showCounts(place, pool) {
  const most = Math.max(1, ...Object.values(pool.class_counts));
  const line = ([name, labels]) => [h("div.count", {}, h("span", {}, name), h("span.number", {}, count(labels))), h("progress", { value: labels / most })];
  const lines = Object.entries(pool.class_counts).map(line).flat();
  fill(place, h("h2", {}, "Classes"), lines.length ? h("div.classes", {}, lines) : h("p.quiet", {}, "None yet. Name the first one under the text."));
}

function showAdvice(place, stopping) {
  const accuracy = stopping?.estimated_accuracy ?? null;
  fill(
    place,
    h("h2", {}, stopping ? ADVICE[stopping.advice] : "When to stop"),
    h("p.quiet", {}, stopping?.detail ?? "Advice comes with each batch."),
    accuracy !== null &&
      h("p.quiet", { title: stopping.estimate_note }, `Estimated accuracy: ${percent(accuracy)}${stopping.estimate_biased ? ", probably an underestimate" : ""}.`),
  );
}

function existingLabel(item) {
  const names = item.annotations.filter((answer) => answer.label === item.label).map((answer) => answer.annotator);
  const by = names.some(Boolean) ? ` by ${names.filter(Boolean).join(", ")}` : "";
  return h("p.notice", {}, `Already labeled ${item.label}${by}. Yours is one more vote, and breaks a tie.`);
}

export async function labelView(body, pool, changed) {
  if (pool.multi_label) return fill(body, h("p.notice", {}, "This page gives a text one label, and this pool takes several. Label it in Label Studio, or with the client."));
  const [card, status, counts, advice, suspects] = [h("div"), h("div"), h("section.card"), h("section.card"), h("section.card")];
  let me = annotator();
  const myName = h("input", { value: me, required: true, maxLength: 500 });
  const who = h("section.card", {}, field("Your name", myName), h("p.quiet", {}, "Your answers are saved under it."));
  fill(body, h("div.columns", {}, h("div", {}, card, status), h("div", {}, who, advice, counts, suspects)));
  // A reload must not move a class to another key.
  const classes = [...new Set([...kept(pool).classes.filter((name) => pool.classes.includes(name)), ...pool.classes])];
  let [picks, done, notes] = [[], [], []];
  // One change at a time, however fast the keys come.
  let turn = Promise.resolve();
  const inTurn = (work) => (event) => {
    event?.preventDefault();
    turn = turn.then(guarded(status, work));
  };

  async function store(entry) {
    pool = await call("PUT", `pools/${pool.id}/labels`, { annotator: me, labels: [entry] });
    classes.push(...pool.classes.filter((name) => !classes.includes(name)));
    fill(status);
    keep(pool, { classes });
    changed(pool);
    showCounts(counts, pool);
  }

  // An answer belongs to the text that was on show when it was given.
  const answer = (entry) => (event) => {
    const shown = picks[0];
    inTurn(async () => {
      if (!shown || shown !== picks[0]) return;
      if (await followClasses()) return fill(status, h("p.notice", {}, "Someone has changed the classes. Choose again."));
      try {
        await store({ id: shown.id, ...entry });
        done.push(shown);
      } catch (error) {
        if (error.code !== "unknown_item") throw error;
        fill(status, h("p.notice", {}, "That text has been deleted from the pool."));
      }
      picks.shift();
      show();
    })(event);
  };

  const undo = inTurn(async () => {
    if (!done.length) return;
    await store({ id: done.at(-1).id, label: null });
    picks.unshift(done.pop());
    show();
  });

  async function open(job) {
    const found = await currentItems(pool, job.result.ids);
    const items = job.result.ids.map((id) => found.get(id)).filter(Boolean);
    const isMine = (item) => item.annotations.some((answer) => answer.annotator === me);
    const isDone = (item) => isMine(item) || item.split === "skipped";
    [picks, done, notes] = [items.filter((item) => !isDone(item)), items.filter(isDone), job.result.warnings];
    showAdvice(advice, job.result.stopping);
    show();
    if (classes.length > 1) suspectsPanel(suspects, pool, store);
  }

  const nextBatch = inTurn(async () => {
    if (picks.length) return;
    const job = await run(pool, "selections", { size: done.length > 1 ? done.length : BATCH, purpose: "label", annotator: me }, status);
    keepBatch(pool, job, me);
    await open(job);
  });

  myName.onchange = inTurn(async () => {
    const name = myName.value.trim().normalize();
    myName.value = name || me;
    myName.blur();
    if (!name || name === me) return;
    if (kept(pool).jobId) await call("POST", `jobs/${kept(pool).jobId}/release`);
    setAnnotator((me = name));
    keepBatch(pool, null);
    [picks, done, notes] = [[], [], []];
    show();
  });

  /** Someone may have labeled the text since the batch was made. */
  async function showExistingLabel(place, id) {
    const item = (await currentItems(pool, [id]).catch(() => new Map())).get(id);
    if (item?.label) fill(place, existingLabel(item));
  }

  /** A class that someone has renamed or removed must not be offered, or a key would bring it back. */
  async function followClasses() {
    const now = await call("GET", `pools/${pool.id}`).catch(() => pool);
    const isGone = (name) => pool.classes.includes(name) && !now.classes.includes(name);
    if (now.version <= pool.version || !classes.some(isGone)) return;
    classes.splice(0, Infinity, ...new Set([...classes.filter((name) => !isGone(name)), ...now.classes]));
    pool = now;
    showCounts(counts, pool);
    show();
    return true;
  }

  const key = (name, words, onclick, more = {}) => h("button", { onclick, ...more }, name && h("kbd", { ariaHidden: "true" }, name), words);

  function show() {
    const undoButton = key("U", "Undo", undo, { disabled: !done.length });
    if (!picks.length) {
      const title = done.length ? "This batch is done" : "No batch is open";
      const actions = h("div.row", {}, h("button.primary", { onclick: nextBatch }, "Get the next batch"), undoButton);
      const note = h("p.quiet", {}, "The next one is picked with all your labels so far. Press N.");
      return fill(card, h("section.card", {}, h("h2", {}, title), note, !done.length && warnings(notes), actions));
    }
    const existing = h("div");
    showExistingLabel(existing, picks[0].id);
    const total = picks.length + done.length;
    const name = h("input", { required: true, maxLength: 500 });
    const known = h("datalist", { id: "classes" }, classes.map((value) => h("option", { value })));
    name.setAttribute("list", known.id);
    const onsubmit = (event) => answer({ label: name.value })(event);
    fill(
      card,
      h(
        "section.card",
        {},
        h("div.count", {}, h("strong", {}, `Text ${done.length + 1} of ${total}`), h("span.quiet", {}, picks[0].id)),
        h("progress", { value: done.length / total }),
        h("p.reading", { dir: "auto" }, picks[0].text),
        h("div.row.classes", {}, classes.map((label, i) => key(i < 9 && `${i + 1}`, label, answer({ label })))),
        h("form.row", { onsubmit }, field(classes.length > 9 ? "Find or add a class" : "Another class", name), known, h("button", {}, "Label")),
        h("div.row", {}, key("S", "Skip for good", answer({ skip: true })), undoButton),
        existing,
      ),
    );
  }

  document.onkeydown = (event) => {
    if (!card.isConnected || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const label = /^[1-9]$/.test(event.key) && classes[event.key - 1];
    (label ? answer({ label }) : { s: answer({ skip: true }), u: undo, n: nextBatch }[event.key.toLowerCase()])?.(event);
  };

  showCounts(counts, pool);
  showAdvice(advice, null);
  fill(suspects, h("h2", {}, "Suspect labels"), h("p.quiet", {}, "Labels are checked with each batch, once two classes have some."));
  show();
  await guarded(status, async () => {
    const { jobId, heldFor } = kept(pool);
    if (!jobId || heldFor !== me) return;
    const job = await call("GET", `jobs/${jobId}`);
    // Once the hold has run out, others may have the same texts.
    if (new Date(job.result.reserved_until) > Date.now()) await open(job);
  })();
}
