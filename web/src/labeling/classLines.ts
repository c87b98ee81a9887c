// Classes as people type or paste them: one on each line, with a description after a colon or a tab.

import type { Pool, Schemas } from "../api/types";
import { findClass } from "./matching";

export interface TypedClass {
  name: string;
  description: string;
}

export function parseClassLines(lines: string): TypedClass[] {
  const classes = lines.split("\n").map((line) => {
    const [, name = line, description = ""] = /^(.*?)(?::\s|:$|\t)(.*)/.exec(line.trim()) ?? [];
    return { name: name.trim(), description: description.trim() };
  });
  const names = classes.map(({ name }) => name.toLowerCase());
  return classes.filter(({ name }, index) => name && names.indexOf(name.toLowerCase()) === index);
}

/** A class that the pool has already is described, and not added again. */
export function classChanges(pool: Pool, classes: TypedClass[]): Schemas["PoolChanges"] {
  const added = classes.filter(({ name }) => !findClass(pool.classes, name));
  const described = classes.filter((each) => each.description && !added.includes(each));
  return {
    add_classes: added.map(({ name, description }) => (description ? { name, description } : name)),
    class_descriptions: Object.fromEntries(
      described.map((each) => [findClass(pool.classes, each.name), each.description]),
    ),
  };
}
