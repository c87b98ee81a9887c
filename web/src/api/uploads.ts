import { answerOf, api, inPool, isRefusal } from "./client";
import { randomName } from "./randomName";
import type { Schemas } from "./types";

const PREVIEW_BYTES = 4 * 2 ** 20;

export type Preview = Schemas["Preview"];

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

export async function previewFile(file: File, fields: FileFields): Promise<Preview> {
  // A table's first lines are enough. Other files can only be read whole.
  const bytes = /\.(csv|tsv|txt|jsonl)$/i.test(file.name) ? PREVIEW_BYTES : file.size;
  const preview = await answerOf(api.POST("/v1/previews", multipart(file, fields, bytes)));
  const cutMayBeTheCause = preview.error && preview.error.code !== "column_not_found" && bytes < file.size;
  return cutMayBeTheCause ? answerOf(api.POST("/v1/previews", multipart(file, fields))) : preview;
}

/** One form's upload. However often it is tried, as after an answer that was lost, the file is stored once. */
export class Upload {
  private key = randomName();

  asPool(file: File, fields: FileFields) {
    return this.send((headers) => answerOf(api.POST("/v1/pools", { headers, ...multipart(file, fields) })));
  }

  toPool(poolId: string, file: File, fields: FileFields) {
    const request = { params: inPool(poolId), ...multipart(file, fields) };
    return this.send((headers) => answerOf(api.POST("/v1/pools/{pool_id}/items", { headers, ...request })));
  }

  /** The next try stores the file again. */
  startOver(): void {
    this.key = randomName();
  }

  private async send<Answer>(request: (headers: Record<string, string>) => Promise<Answer>): Promise<Answer> {
    try {
      return await request({ "Idempotency-Key": this.key });
    } catch (error) {
      // An earlier try arrived with other settings. The person is told so, and may still want this one.
      if (isRefusal(error, "idempotency_key_reused")) this.startOver();
      throw error;
    }
  }
}
