// The service's public routes.

import { fill, h } from "./dom.js";

export async function send(method, path, body) {
  const key = sessionStorage.getItem("key");
  const options = { method, headers: key ? { Authorization: `Bearer ${key}` } : {} };
  if (body) options.body = body instanceof FormData ? body : JSON.stringify(body);
  const response = await fetch(`v1/${path}`, options).catch(() => {
    throw new Error("The service does not answer. Check that `entropick serve` is running, and try again.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The service answered ${response.status}. Try again.` }));
  throw Object.assign(new Error(problem.detail), { status: response.status, code: problem.code });
}

export const call = async (method, path, body) => (await send(method, path, body)).json();

/** A job's items with their texts. */
export async function itemsOf(job) {
  const lines = await (await send("GET", `jobs/${job.id}/export?format=jsonl`)).text();
  return lines.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

/** These items as they are now, by id. */
export async function currentItems(pool, ids) {
  const found = new Map();
  for (let start = 0; start < ids.length; start += 25) {
    const query = new URLSearchParams(ids.slice(start, start + 25).map((id) => ["id", id]));
    for (const item of (await call("GET", `pools/${pool.id}/items?${query}`)).items) found.set(item.id, item);
  }
  return found;
}

/** Without a name, the file gets the one that the service gives it. */
export async function download(path, name) {
  const response = await send("GET", path);
  const [, plain, encoded] = /filename="(.*?)"(?:.*''(.*))?/.exec(response.headers.get("Content-Disposition")) ?? [];
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name ?? (encoded ? decodeURIComponent(encoded) : plain) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function latestJob(pool, kind) {
  const { jobs } = await call("GET", `jobs?pool_id=${pool.id}`);
  return jobs.find((job) => job.kind === kind && !["failed", "cancelled"].includes(job.status));
}

/** Show a job's progress in `place` until it has ended, and return it if it succeeded. */
export async function follow(job, place) {
  const [bar, words] = [h("progress", { value: 0 }), h("span", { role: "status" }, "Starting…")];
  const cancel = h("button.small", { onclick: () => call("POST", `jobs/${job.id}/cancel`) }, "Cancel");
  fill(place, h("div.card", {}, h("div.row.apart", {}, words, cancel), bar));
  do {
    job = await call("GET", `jobs/${job.id}?wait=1`);
    bar.value = job.progress.fraction;
    words.textContent =
      job.status === "queued" ? "Waiting for a worker. If this lasts, start one: entropick worker" : `Working: ${job.progress.stage}…`;
  } while (["queued", "running"].includes(job.status) && place.isConnected);
  fill(place);
  if (job.status !== "succeeded") throw new Error(job.error?.detail ?? "The job was cancelled. Start it again when you like.");
  return job;
}

export async function run(pool, kind, request, place) {
  return follow(await call("POST", `pools/${pool.id}/${kind}`, request), place);
}
