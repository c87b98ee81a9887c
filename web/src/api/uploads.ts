import { answerOf, api, inPool } from "./client";

const PREVIEW_BYTES = 4 * 2 ** 20;

/** The fields that go beside a file, such as `text_column`. An empty one is left to the service. */
export type FileFields = Record<string, string | string[]>;

function multipart(file: File, fields: FileFields, bytes = file.size) {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) if (value) form.append(name, value);
  }
  form.append("file", file.slice(0, bytes), file.name);
  return { body: { file: file.name }, bodySerializer: () => form };
}

export async function previewFile(file: File, fields: FileFields) {
  // A table's first lines are enough. Other files can only be read whole.
  const bytes = /\.(csv|tsv|txt|jsonl)$/i.test(file.name) ? PREVIEW_BYTES : file.size;
  const preview = await answerOf(api.POST("/v1/previews", multipart(file, fields, bytes)));
  const cutMayBeTheCause = preview.error && bytes < file.size;
  return cutMayBeTheCause ? answerOf(api.POST("/v1/previews", multipart(file, fields))) : preview;
}

export const uploadPool = (file: File, fields: FileFields) => answerOf(api.POST("/v1/pools", multipart(file, fields)));

export const uploadItems = (poolId: string, file: File, fields: FileFields) =>
  answerOf(api.POST("/v1/pools/{pool_id}/items", { params: inPool(poolId), ...multipart(file, fields) }));
