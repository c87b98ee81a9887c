// Classes as people type or paste them: a list of names, or one on each line with a description after a colon or a tab.

import type { Pool, Schemas } from "../api/types";
import { findClass } from "./matching";

export interface TypedClass {
  name: string;
  description: string;
}

const NAME_AND_DESCRIPTION = /^(.*?)(?::\s|:$|：|\t)(.*)/;
/** A comma or its kin, but not one between brackets or in a number such as 1,000. */
const BETWEEN_NAMES = /(?:[;，、；،]|(?<!\d),|,(?!\d{3}(?!\d)))(?![^()]*\))/;

function parseLine(line: string): TypedClass[] {
  const [, name, description = ""] = NAME_AND_DESCRIPTION.exec(line.trim()) ?? [];
  const names = name === undefined ? line.split(BETWEEN_NAMES) : [name];
  return names.map((each) => ({ name: each.trim(), description: description.trim() }));
}

export function parseClassLines(lines: string): TypedClass[] {
  const classes = lines.split("\n").flatMap(parseLine);
  const names = classes.map(({ name }) => name.toLowerCase());
  return classes.filter(({ name }, index) => name && names.indexOf(name.toLowerCase()) === index);
}

/** A class that the pool has already is described, and not added again. */
export function classChanges(pool: Pick<Pool, "classes">, classes: TypedClass[]): Schemas["PoolChanges"] {
  const added = classes.filter(({ name }) => !findClass(pool.classes, name));
  const described = classes.filter((each) => each.description && !added.includes(each));
  return {
    add_classes: added.map(({ name, description }) => (description ? { name, description } : name)),
    class_descriptions: Object.fromEntries(
      described.map((each) => [findClass(pool.classes, each.name), each.description]),
    ),
  };
}

/** With fewer, there is nothing to choose between. */
export const hasEnoughClasses = ({ classes, multi_label }: Pick<Pool, "classes" | "multi_label">) =>
  classes.length >= (multi_label ? 1 : 2);
