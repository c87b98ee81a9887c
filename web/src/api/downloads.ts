// A link cannot carry the API key, so a file is fetched and then handed to the browser.

import { answerOf, api, inPool, ofJob, type Reply } from "./client";
import type { QueryOf } from "./types";

export type PoolFormat = NonNullable<QueryOf<"download_pool">["format"]>;
export type JobFormat = NonNullable<QueryOf<"export_job">["format"]>;

export const downloadPool = (id: string, query: QueryOf<"download_pool">) =>
  save(api.GET("/v1/pools/{pool_id}/export", { params: { ...inPool(id), query }, parseAs: "blob" }));

export const downloadJob = (id: string, query: QueryOf<"export_job">) =>
  save(api.GET("/v1/jobs/{job_id}/export", { params: { ...ofJob(id), query }, parseAs: "blob" }));

export const downloadModel = (id: string) =>
  save(api.GET("/v1/models/{model_id}/export", { params: { path: { model_id: id } }, parseAs: "blob" }));

async function save(request: Promise<Reply<Blob>>): Promise<void> {
  const content = await answerOf(request);
  const disposition = (await request).response.headers.get("Content-Disposition") ?? "";
  const encodedName = /filename\*=[^']*''([^;]+)/.exec(disposition)?.[1];
  const plainName = /filename="([^"]+)"/.exec(disposition)?.[1];
  saveAs(encodedName ? decodeURIComponent(encodedName) : (plainName ?? "download"), content ?? new Blob());
}

export function saveAs(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
