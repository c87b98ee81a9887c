import { isRefusal, isWorthRetrying } from "../../api/client";
import { deletePool, getPool, patchPool } from "../../api/pools";
import type { Pool } from "../../api/types";
import type { FileFields, Upload } from "../../api/uploads";
import { type Project, setUp } from "./project";

/** Trying again leaves no twin: a pool whose answer was lost is taken up, and one whose set-up is refused is removed. */
export async function createPool(upload: Upload, file: File, fields: FileFields, project: Project): Promise<Pool> {
  const { id } = await upload.asPool(file, fields);
  try {
    // An earlier try may have set it up since the upload's answer was recorded.
    return await patchPool(id, setUp(await getPool(id), project));
  } catch (error) {
    if (isWorthRetrying(error)) throw error;
    if (!isRefusal(error, "pool_not_found")) await deletePool(id);
    upload.startOver();
    throw error;
  }
}
