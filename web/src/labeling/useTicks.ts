import { useLayoutEffect, useState } from "preact/hooks";
import { isSameLabel, labelKey } from "../items/answers";
import { useUnsavedWork } from "../state/unsavedWork";

interface Draft {
  ticked: string[];
  isUnsaved: boolean;
}

/** The classes that are ticked for a text. They wait while the person looks back at another. */
export function useTicks(itemId: string, saved: string[], turn: number | undefined) {
  const [drafts, setDrafts] = useState(new Map<string, Draft>());
  const draft = drafts.get(itemId);
  const ticked = draft?.ticked ?? saved;
  const keep = (newDraft: Draft) => setDrafts((earlier) => new Map(earlier).set(itemId, newDraft));

  useLayoutEffect(() => setDrafts(new Map()), [turn]);
  // Ticks that were sent stay in view until the text has its new label.
  useLayoutEffect(
    () => setDrafts((earlier) => new Map([...earlier].filter(([, { isUnsaved }]) => isUnsaved))),
    [itemId, labelKey(saved)],
  );
  useUnsavedWork([...drafts.values()].some(({ isUnsaved }) => isUnsaved));

  return {
    ticked,
    setTicked: (names: string[]) => keep({ ticked: names, isUnsaved: !isSameLabel(names, saved) }),
    markAsSent: () => draft && keep({ ticked, isUnsaved: false }),
  };
}
