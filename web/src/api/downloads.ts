// A link cannot carry the API key, so a file is fetched and then handed to the browser.

import { answerOf, api, inPool, ofJob, type Reply } from "./client";
import { fileName } from "./fileName";
import type { Notice, QueryOf } from "./types";

export type PoolFormat = NonNullable<QueryOf<"download_pool">["format"]>;
export type JobFormat = NonNullable<QueryOf<"export_job">["format"]>;

export interface SavedFile {
  name: string;
  warnings: Notice[];
}

/** The service names a pool's file as its upload was named, so `ending` says what this one holds. */
export function downloadPool(id: string, choices: QueryOf<"download_pool">, ending = "copy") {
  const query = { ...choices, count_escapes: true };
  return save(api.GET("/v1/pools/{pool_id}/export", { params: { ...inPool(id), query }, parseAs: "blob" }), ending);
}

export function downloadJob(id: string, choices: QueryOf<"export_job">) {
  const query = { ...choices, count_escapes: true };
  return save(api.GET("/v1/jobs/{job_id}/export", { params: { ...ofJob(id), query }, parseAs: "blob" }));
}

export const downloadModel = (id: string) =>
  save(api.GET("/v1/models/{model_id}/export", { params: { path: { model_id: id } }, parseAs: "blob" }));

async function save(request: Promise<Reply<Blob>>, ending?: string): Promise<SavedFile> {
  const content = await answerOf(request);
  const { headers } = (await request).response;
  const name = fileName(headers.get("Content-Disposition") ?? "", ending);
  saveAs(name, content ?? new Blob());
  return { name, warnings: JSON.parse(headers.get("Entropick-Warnings") ?? "[]") };
}

export function saveAs(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
