// Make a selection, read its picks, and download them.

import { annotator, keepBatch, kept } from "./annotator.js";
import { call, download, follow, itemsOf, latestJob, run } from "./api.js";
import { choice, count, field, fill, guarded, h, percent, shortened, table, warnings } from "./dom.js";

const SHOWN = 200;
const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", "label-studio": "Label Studio", doccano: "doccano", argilla: "Argilla", prodigy: "Prodigy" };

async function showPicks(place, job) {
  const [picks, status] = [await itemsOf(job), h("div")];
  const format = choice(Object.entries(FORMATS));
  const save = guarded(status, () => download(`jobs/${job.id}/export?format=${format.value}`));
  const rows = picks.slice(0, SHOWN).map((pick) => [pick.rank, pick.id, shortened(pick.text, 300), pick.predicted_label, percent(pick.confidence)]);
  const actions = h(
    "div.row",
    {},
    Object.assign(format, { ariaLabel: "Format" }),
    h("button", { onclick: save }, "Download"),
    kept({ id: job.pool_id }).jobId === job.id && h("a.button.primary", { href: `#${job.pool_id}/label` }, "Label these"),
  );
  fill(
    place,
    h(
      "section.card",
      {},
      h("div.row.apart", {}, h("h2", {}, `${count(picks.length)} picks by ${job.result.strategy}`), picks.length > 0 && actions),
      h("p.quiet", {}, job.result.reason),
      warnings(job.result.warnings.filter((warning) => warning.code !== "cold_start")),
      status,
      picks.length > 0 && table(["Rank", "Id", "Text", "Guess", "Sure"], rows, 2),
      picks.length > SHOWN && h("p.quiet", {}, `These are the first ${SHOWN}. The download has them all.`),
    ),
  );
}

export async function selectView(body, pool) {
  const [{ strategies }, earlier] = await Promise.all([call("GET", "strategies"), latestJob(pool, "selection")]);
  const place = h("div", {}, h("p.quiet", {}, "No picks yet. Say how many you can label, and press Select."));
  const size = h("input", { type: "number", min: 1, value: 20, required: true });
  const purpose = choice([["label", "Be labeled next"], ["train", "Train a model on their own"]], pool.counts.unlabeled ? "label" : "train");
  const strategy = choice(strategies.map(({ name }) => [name, name]));
  const onsubmit = guarded(place, async () => {
    const request = { size: size.valueAsNumber, purpose: purpose.value, strategy: strategy.value };
    if (request.purpose === "label") request.annotator = annotator();
    const job = await run(pool, "selections", request, place);
    if (request.annotator) keepBatch(pool, job, request.annotator);
    await showPicks(place, job);
  });
  const fields = [field("How many", size), field("The picks will", purpose), field("Strategy", strategy)];
  fill(body, h("form.card.row", { onsubmit }, fields, h("button.primary", {}, "Select")), place);
  if (earlier) await guarded(place, async () => showPicks(place, await follow(earlier, place)))();
}
