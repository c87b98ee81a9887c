// What a person wants of a new pool, and the changes that set it up so.

import type { Pool, Schemas } from "../../api/types";
import type { Preview } from "../../api/uploads";
import { classChanges, hasEnoughClasses, parseClassLines } from "../../labeling/classLines";
import { findClass } from "../../labeling/matching";

const USUAL_MAX_ERROR = 0.05;

export interface Project {
  name: string;
  classLines: string;
  guidelines: string;
  goal: "label" | "find" | "train";
  maxError: string;
  target: string;
}

/** A pool's download brings its own name, guidelines and goal. */
export function proposedProject(fileName: string, inFile: Preview["pool"]): Project {
  return {
    name: inFile?.name ?? fileName.replace(/(?<=.)\.[^.]+(\.gz)?$/i, ""),
    classLines: "",
    guidelines: inFile?.guidelines ?? "",
    goal: inFile?.target ? "find" : "label",
    maxError: `${inFile?.goal?.max_error ?? USUAL_MAX_ERROR}`,
    target: inFile?.target ?? "",
  };
}

export function setUp(pool: Pick<Pool, "classes" | "multi_label">, project: Project): Schemas["PoolChanges"] {
  const classes = parseClassLines(project.classLines);
  const about = {
    name: project.name.trim() || null,
    guidelines: project.guidelines.trim() || null,
    goal: { max_error: Number(project.maxError) },
  };
  if (project.goal !== "find") return { ...about, ...classChanges(pool, classes), target: null };

  const names = [...pool.classes, ...classes.map(({ name }) => name)];
  const known = findClass(names, project.target.trim());
  const target = known ?? project.target.trim();
  if (!known) classes.push({ name: target, description: "" });
  // The texts that are not wanted need an answer too.
  const isOnlyClass = names.every((name) => findClass([target], name));
  const rest = findClass([target], "other") ? "the rest" : "other";
  if (isOnlyClass && !pool.multi_label) classes.push({ name: rest, description: "" });
  return { ...about, ...classChanges(pool, classes), target };
}

/** The address, within the new pool, where the work starts. */
export function firstScreen(pool: Pick<Pool, "classes" | "multi_label">, goal: Project["goal"]): string[] {
  if (goal === "train") return ["cut"];
  return hasEnoughClasses(pool) ? ["label"] : ["settings", "topics"];
}
