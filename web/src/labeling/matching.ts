// Which classes a few typed letters stand for.

import type { Pool } from "../api/types";

/** Case, accents and the marks between words make no difference. */
const folded = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[\s_]+/g, " ")
    .trim()
    .toLowerCase();

const squeezed = (text: string) => folded(text).replace(/[\s\p{P}]/gu, "");

export const findClass = (names: string[], typed: string) =>
  names.find((name) => name === typed) ?? names.find((name) => name.toLowerCase() === typed.toLowerCase());

/** The number key that chooses a class, if it has one. */
export const digitOf = (pool: Pool, name: string) => new Map(Object.entries(pool.class_keys ?? {})).get(name);

export const descriptionOf = (pool: Pool, name: string) =>
  new Map(Object.entries(pool.class_descriptions ?? {})).get(name);

export function inKeyOrder(pool: Pool): string[] {
  const keyed = Object.entries(pool.class_keys ?? {}).toSorted(([, one], [, other]) => one.localeCompare(other));
  return [...new Set([...keyed.map(([name]) => name), ...pool.classes])];
}

/** The best match first. "ca ar" and "ca" both find "card_arrival", and "topup" finds "top_up". */
export function matching(names: string[], typed: string): string[] {
  const wanted = folded(typed);
  if (!wanted) return names;
  const letters = squeezed(typed);
  const startsWords = (name: string) => {
    const words = folded(name).split(/[\s\p{P}]+/u);
    return wanted.split(" ").every((start) => words.some((word) => word.startsWith(start)));
  };
  const tests = [
    (name: string) => name === typed.trim(),
    (name: string) => folded(name) === wanted,
    (name: string) => letters !== "" && squeezed(name) === letters,
    (name: string) => folded(name).startsWith(wanted),
    startsWords,
    (name: string) => folded(name).includes(wanted),
    (name: string) => letters !== "" && squeezed(name).includes(letters),
  ];
  return [...new Set(tests.flatMap((test) => names.filter(test)))];
}
