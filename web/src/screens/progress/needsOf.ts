// What needs a lead or a reviewer, each with the place where they can see to it.

import type { Notice, PoolProgress } from "../../api/types";
import type { Ability } from "../../state/me";
import { counted, listed } from "../../wording/format";
import { messageOf } from "../../wording/messages";
import { addressOf } from "../browse/filters";
import type { PoolStatus } from "./status";

export interface Remedy {
  words: string;
  path: string;
  needs: Ability;
}

export interface Need {
  text: string;
  remedy?: Remedy | undefined;
}

const REMEDIES: Record<string, Remedy> = {
  class_missed: { words: "Choose a class to find", path: "settings", needs: "lead" },
  class_only_in_checks: { words: "Edit the classes", path: "settings", needs: "lead" },
  people_err_most: { words: "Look for wrong labels", path: "review", needs: "review" },
};

/** These have a part of the screen to themselves. */
const SHOWN_ELSEWHERE = ["new_topic", "budget_spent", "completed_by_hand"];

export function needsOf({ pool, progress }: PoolStatus): Need[] {
  const needs: Need[] = [];
  if (pool.classes.length === 0 && pool.counts.items > 0) {
    needs.push({
      text: "This pool has no classes yet. Its topics can be turned into classes.",
      remedy: { words: "See the topics", path: "settings/topics", needs: "lead" },
    });
  }
  if (progress.ties) {
    needs.push({
      text: `People’s answers are tied on ${counted(progress.ties, "text")}. A reviewer or another colleague must decide.`,
      remedy: { words: "Settle the ties", path: "review", needs: "review" },
    });
  }
  // The rest is about finishing, which a search does not set out to do.
  if (progress.search) return needs;

  if (progress.texts_added && !progress.done) {
    const added = counted(progress.texts_added, "text was", "texts were");
    needs.push({ text: `${added} added since the pool was last done. The earlier labels stay as they are.` });
  }
  const warnings = progress.warnings.filter(({ code }) => !SHOWN_ELSEWHERE.includes(code));
  return [...needs, ...warnings.map((warning) => needOf(warning, progress))];
}

function needOf(warning: Notice, { classes }: PoolProgress): Need {
  const missed = warning.code === "class_missed" ? (warning.params?.classes as string[]) : [];
  const isUnused = (name: string) => classes.some((own) => own.name === name && own.human + own.model === 0);
  if (missed.length === 0 || !missed.every(isUnused)) return { text: messageOf(warning), remedy: remedyOf(warning) };
  return {
    text: `No text is labeled ${listed(missed)}. If you expected some, a search for the class can find them. If not, you can remove it.`,
    remedy: { words: "Open Settings", path: "settings", needs: "lead" },
  };
}

function remedyOf({ code, params }: Notice): Remedy | undefined {
  if (code !== "annotator_stands_apart") return REMEDIES[code];
  const theirTexts = addressOf({ annotator: String(params?.annotator) });
  return { words: "See their answers", path: `browse/${theirTexts}`, needs: "review" };
}
