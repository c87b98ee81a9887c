// The frame of the page, and its routes: #POOL/TAB, or none for a new pool.

import { call, download, send } from "./api.js";
import { choice, count, failure, field, fill, guarded, h, warnings } from "./dom.js";
import { evaluateView } from "./evaluate.js";
import { labelView } from "./label.js";
import { selectView } from "./select.js";
import { uploadView } from "./upload.js";

const TABS = { select: ["Select", selectView], label: ["Label", labelView], evaluate: ["Evaluate", evaluateView] };
const view = document.getElementById("view");

const standing = ({ counts }) => `${count(counts.labeled)} of ${count(counts.items)} labeled`;

async function showPools(currentId) {
  const { pools } = await call("GET", "pools");
  const link = (pool) =>
    h("a", { href: `#${pool.id}/select`, ariaCurrent: pool.id === currentId ? "page" : null }, pool.name ?? pool.id, h("small", {}, standing(pool)));
  fill(document.getElementById("pools"), pools.length ? pools.map(link) : h("p.quiet", {}, "Your pools will be listed here."));
}

function poolView(pool, tab) {
  const [status, body] = [h("p.quiet", {}, standing(pool)), h("div")];
  const remove = guarded(body, async () => {
    if (!confirm("Delete this pool, with its labels and results? This cannot be undone.")) return;
    await send("DELETE", `pools/${pool.id}`);
    localStorage.removeItem(pool.id);
    location.hash = "";
  });
  const save = guarded(body, () => download(`pools/${pool.id}/export?format=${format.value}`));
  const format = Object.assign(choice([["jsonl", "JSON Lines"], ["csv", "CSV"], ["xlsx", "Excel"]]), { ariaLabel: "Pool format", className: "small" });
  const actions = h("div.row", {}, format, h("button.small", { onclick: save }, "Download pool"), h("button.small", { onclick: remove }, "Delete pool"));
  const link = ([key, [name]]) => h("a", { href: `#${pool.id}/${key}`, ariaCurrent: key === tab ? "page" : null }, name);
  fill(
    view,
    h("div.row.apart", {}, h("div", {}, h("h1", {}, pool.name ?? pool.id), status), actions),
    tab === "select" && warnings(pool.warnings),
    h("nav.tabs", {}, Object.entries(TABS).map(link)),
    body,
  );
  const changed = (now) => {
    status.textContent = standing(now);
    document.querySelector("#pools [aria-current] small")?.replaceChildren(standing(now));
  };
  return TABS[tab][1](body, pool, changed);
}

function keyView() {
  const key = h("input", { type: "password", required: true });
  const onsubmit = guarded(view, () => {
    sessionStorage.setItem("key", key.value.trim());
    return route();
  });
  const note = sessionStorage.getItem("key") ? "That key was refused. Try another." : "Ask whoever runs it for an API key.";
  const form = h("form.card.row", { onsubmit }, field("API key", key), h("button.primary", {}, "Continue"));
  fill(view, h("h1", {}, "This service needs a key"), h("p.quiet", {}, note), form);
}

async function route() {
  const [poolId, tab] = location.hash.slice(1).split("/");
  try {
    await showPools(poolId);
    if (!poolId) return uploadView(view);
    await poolView(await call("GET", `pools/${encodeURIComponent(poolId)}`), Object.hasOwn(TABS, tab) ? tab : "select");
  } catch (error) {
    if (error.status === 401) return keyView();
    fill(view, failure(error), h("p", {}, h("a", { href: "#", onclick: () => setTimeout(route) }, "Start again")));
  }
}

addEventListener("hashchange", route);
route();
