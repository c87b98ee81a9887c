// The labels that an audit doubts most, each with a way to mend it.

import { itemsOf, run } from "./api.js";
import { fill, guarded, h, shortened } from "./dom.js";

const SHOWN = 4;

export function suspectsPanel(panel, pool, store) {
  const place = h("div");
  const entry = (item) => {
    const node = h("div.suspect", {}, h("p", { dir: "auto" }, shortened(item.text, 140)), h("p.quiet", {}, `Labeled ${item.label}. A change here is final.`));
    const relabel = guarded(place, async () => {
      await store({ id: item.id, label: item.predicted_label, final: true });
      node.remove();
    });
    node.append(h("button.small", { onclick: relabel }, `Change to ${item.predicted_label}`));
    return node;
  };
  fill(panel, h("h2", {}, "Suspect labels"), place);
  guarded(place, async () => {
    const suspects = (await itemsOf(await run(pool, "audits", { size: SHOWN }, place))).filter((item) => item.suspect);
    fill(place, suspects.length ? suspects.map(entry) : h("p.quiet", {}, "No label looks wrong."));
  })();
}
