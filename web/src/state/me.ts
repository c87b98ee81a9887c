// Who is at this tab, and what they may do. A member's key says who they are, and the operator may type a name.

import { computed, signal } from "@preact/signals";
import { getMe } from "../api/members";
import type { Me, Role } from "../api/types";

export type Ability = "label" | "review" | "lead";

const ABILITIES: Record<Role, Ability[]> = {
  annotator: ["label"],
  reviewer: ["label", "review"],
  operator: ["label", "review", "lead"],
};

/**
 * An operator's answers have a name from the first one on. With none, they would overrule those of colleagues who
 * join later, and would be a stranger's once the operator took a name.
 */
export const OPERATORS_NAME = "Lead";

const keyHolder = signal<Me | null>(null);
/** A new tab starts with the name that was typed last, and from then on keeps its own. */
const typedName = signal(sessionStorage.getItem("annotator") ?? localStorage.getItem("annotator") ?? "");
sessionStorage.setItem("annotator", typedName.peek());

/** Null until the service has answered. No screen is drawn before then. */
export const me = computed<Me | null>(() => {
  const holder = keyHolder.value;
  return holder?.role === "operator" ? { ...holder, name: typedName.value || OPERATORS_NAME } : holder;
});

/** The name that this tab's writes carry. Nobody has to type one. */
export const myName = () => me.value?.name ?? OPERATORS_NAME;

export const can = (ability: Ability) => me.value !== null && ABILITIES[me.value.role].includes(ability);

export async function findOutWhoIAm(): Promise<Me> {
  keyHolder.value = null;
  keyHolder.value = await getMe();
  return keyHolder.value;
}

export function takeName(name: string): void {
  sessionStorage.setItem("annotator", name);
  localStorage.setItem("annotator", name);
  typedName.value = name;
}
