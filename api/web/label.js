// Label the current batch from the keyboard. Each answer is stored before the next text shows.

import { call, follow, itemsOf, latestJob, run } from "./api.js";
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

export async function labelView(body, pool, changed) {
  const [card, status, counts, advice, suspects] = [h("div"), h("div"), h("section.card"), h("section.card"), h("section.card")];
  fill(body, h("div.columns", {}, h("div", {}, card, status), h("div", {}, advice, counts, suspects)));
  // A reload must neither move a class to another key nor lose the place in the batch.
  const kept = JSON.parse(localStorage.getItem(pool.id)) ?? { classes: [] };
  const classes = [...new Set([...kept.classes, ...pool.classes])];
  let [picks, done, notes, jobId] = [[], [], [], null];
  const keep = () => localStorage.setItem(pool.id, JSON.stringify({ classes, jobId, done: done.length, version: pool.version }));
  // One change at a time, however fast the keys come.
  let turn = Promise.resolve();
  const inTurn = (work) => (event) => {
    event?.preventDefault();
    turn = turn.then(guarded(status, work));
  };

  async function store(entry) {
    pool = await call("PUT", `pools/${pool.id}/labels`, { labels: [entry] });
    classes.push(...pool.classes.filter((name) => !classes.includes(name)));
    fill(status);
    keep();
    changed(pool);
    showCounts(counts, pool);
  }

  // An answer belongs to the text that was on show when it was given.
  const answer = (entry) => (event) => {
    const shown = picks[0];
    inTurn(async () => {
      if (!shown || shown !== picks[0]) return;
      await store({ id: shown.id, ...entry });
      done.push(picks.shift());
      show();
    })(event);
  };

  const undo = inTurn(async () => {
    if (!done.length) return;
    await store({ id: done.at(-1).id, label: null });
    picks.unshift(done.pop());
    show();
  });

  async function open(job, answered = 0) {
    [picks, notes, jobId] = [await itemsOf(job), job.result.warnings, job.id];
    done = picks.splice(0, answered);
    showAdvice(advice, job.result.stopping);
    show();
    if (classes.length > 1) suspectsPanel(suspects, pool, store);
  }

  const nextBatch = inTurn(async () => {
    if (!picks.length) await open(await run(pool, "selections", { size: done.length > 1 ? done.length : BATCH, purpose: "label" }, status));
  });

  const key = (name, words, onclick, more = {}) => h("button", { onclick, ...more }, name && h("kbd", { ariaHidden: "true" }, name), words);

  function show() {
    if (jobId) keep();
    const undoButton = key("U", "Undo", undo, { disabled: !done.length });
    if (!picks.length) {
      const title = done.length ? "This batch is done" : "No batch is open";
      const actions = h("div.row", {}, h("button.primary", { onclick: nextBatch }, "Get the next batch"), undoButton);
      const note = h("p.quiet", {}, "The next one is picked with all your labels so far. Press N.");
      return fill(card, h("section.card", {}, h("h2", {}, title), note, !done.length && warnings(notes), actions));
    }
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
    const earlier = await latestJob(pool, "selection");
    // Any other batch from an older version may be labeled already.
    const ours = kept.jobId && kept.version === pool.version && !(earlier?.pool_version === pool.version && earlier.id !== kept.jobId);
    if (!ours && earlier?.pool_version !== pool.version) return;
    const job = await follow(ours ? { id: kept.jobId } : earlier, status);
    if (ours) await open(job, kept.done);
    else if (job.result.purpose === "label" && job.result.ids.length > 1) await open(job);
  })();
}
