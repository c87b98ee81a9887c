// Who works on a pool: the lead, the members, and whoever else has answered under a name.

import type { Member, Schemas } from "../../api/types";
import { counted } from "../../wording/format";

export const ROLE_NAMES = { annotator: "Annotator", reviewer: "Reviewer" } as const;

export interface Person {
  name: string;
  isMe: boolean;
  member: Member | undefined;
  answerCount: number;
}

type Answerer = Pick<Schemas["AnnotatorAgreement"], "name" | "labels">;

/** The newest member comes first, so that their link is right below the form. */
export function peopleOf(myName: string, members: Member[], answerers: Answerer[]): Person[] {
  const names = [...members.toReversed(), { name: myName }, ...answerers].map(({ name }) => name);
  return [...new Set(names)].map((name) => ({
    name,
    isMe: name === myName,
    member: members.find((member) => member.name === name),
    answerCount: answerers.find((answerer) => answerer.name === name)?.labels ?? 0,
  }));
}

export function summaryOf({ isMe, member, answerCount }: Person): string {
  const outsider = isMe ? "You" : "No link";
  return `${member ? ROLE_NAMES[member.role] : outsider} · ${counted(answerCount, "answer")}`;
}

export const isSameName = (one: string, other: string) =>
  one.trim().localeCompare(other.trim(), "en", { sensitivity: "accent" }) === 0;

/** Whether a link names this very computer, so that it leads nowhere on anyone else's. */
export function isLocalLink(link: string): boolean {
  return /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(new URL(link).hostname);
}
