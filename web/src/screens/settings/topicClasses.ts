// From the topics that a person has ticked to the pool's new classes.

import type { Schemas } from "../../api/types";
import type { TypedClass } from "../../labeling/classLines";

export type Topic = Schemas["Topic"];

const WORDS_IN_A_NAME = 2;

export interface TickedTopic {
  name: string;
  words: string[];
}

/** Topics with one name become one class, so no two may get the same name by chance. */
export function proposedNames(topics: Pick<Topic, "words">[]): string[] {
  const names: string[] = [];
  for (const [index, { words }] of topics.entries()) {
    const candidates = words.map((_, more) => words.slice(0, WORDS_IN_A_NAME + more).join(" "));
    names.push(candidates.find((name) => !names.includes(name)) ?? `topic ${index + 1}`);
  }
  return names;
}

/** A topic's words describe its class, which gives the model its first guess. */
export function classesOfTopics(ticked: TickedTopic[]): TypedClass[] {
  const byName = new Map<string, TickedTopic>();
  for (const topic of ticked) {
    const key = topic.name.trim().toLowerCase();
    const { name, words } = byName.get(key) ?? { name: topic.name.trim(), words: [] };
    if (key) byName.set(key, { name, words: [...new Set([...words, ...topic.words])] });
  }
  return [...byName.values()].map(({ name, words }) => ({ name, description: words.join(", ") }));
}
