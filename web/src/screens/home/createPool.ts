import { deletePool, patchPool } from "../../api/pools";
import type { Pool, Schemas } from "../../api/types";
import { type FileFields, uploadPool } from "../../api/uploads";
import { classChanges, parseClassLines } from "../../labeling/classLines";
import { findClass } from "../../labeling/matching";

export interface Project {
  name: string;
  classLines: string;
  guidelines: string;
  goal: "label" | "find" | "train";
  target: string;
}

/** A pool that cannot be set up as asked is removed again, so that a second try leaves no twin. */
export async function createPool(file: File, fields: FileFields, project: Project): Promise<Pool> {
  const pool = await uploadPool(file, { ...fields, name: project.name.trim() });
  try {
    return await patchPool(pool.id, setUp(pool, project));
  } catch (error) {
    await deletePool(pool.id);
    throw error;
  }
}

function setUp(pool: Pool, project: Project): Schemas["PoolChanges"] {
  const classes = parseClassLines(project.classLines);
  const guidelines = project.guidelines.trim() || undefined;
  if (project.goal !== "find") return { ...classChanges(pool, classes), guidelines };

  const names = [...pool.classes, ...classes.map(({ name }) => name)];
  const known = findClass(names, project.target.trim());
  const target = known ?? project.target.trim();
  if (!known) classes.push({ name: target, description: "" });
  // The texts that are not wanted need an answer too.
  const isOnlyClass = names.every((name) => findClass([target], name));
  if (isOnlyClass && !pool.multi_label) classes.push({ name: "other", description: "" });
  return { ...classChanges(pool, classes), guidelines, target };
}
