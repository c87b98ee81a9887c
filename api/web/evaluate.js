// Run an evaluation, and show its report.

import { download, follow, latestJob, run, send } from "./api.js";
import { choice, field, fill, guarded, h } from "./dom.js";

async function showReport(place, job) {
  const path = `jobs/${job.id}/report`;
  // The sandbox runs no script. It shares our origin only so that the frame can fit its content.
  const frame = h("iframe", { title: "Report", sandbox: "allow-same-origin", srcdoc: await (await send("GET", path)).text() });
  frame.onload = () => {
    const page = frame.contentDocument.body;
    page.firstElementChild.style.padding = "16px 0";
    new ResizeObserver(() => (frame.style.height = `${page.scrollHeight + 8}px`)).observe(page);
  };
  fill(place, frame, h("button", { onclick: guarded(place, () => download(path, "report.html")) }, "Download report"));
}

export async function evaluateView(body, pool) {
  const intro = "See on your own labels whether the picks train a better model than random ones. A few hundred labels give a useful answer.";
  const place = h("div", {}, h("p.quiet", {}, intro));
  const purpose = choice([["label", "Be labeled next"], ["train", "Train a model on their own"]]);
  const successor = choice([["linear", "Linear (quick)"], ["cnn", "CNN-2 (the paper's)"]]);
  const onsubmit = guarded(place, async () => {
    const request = { strategies: ["auto"], purpose: purpose.value, successor: { kind: successor.value }, simulate: true };
    if (purpose.value === "label") request.initial_labels = 0;
    await showReport(place, await run(pool, "evaluations", request, place));
  });
  const fields = [field("The picks will", purpose), field("Model to train", successor)];
  fill(body, h("form.card.row", { onsubmit }, fields, h("button.primary", {}, "Run evaluation")), place);
  const earlier = await latestJob(pool, "evaluation");
  if (earlier) await guarded(place, async () => showReport(place, await follow(earlier, place)))();
}
