// What the class picker does with keys and taps. Letters only ever go to its filter, so no word can fire a shortcut.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Label, Pool } from "../api/types";
import { toggled } from "../components/fields";
import { stillExists } from "../items/answers";
import { can } from "../state/me";
import { changePool } from "../state/pool";
import { useAction } from "../state/useAction";
import { classesOf } from "../wording/format";
import { isDoubleTap, noteGesture } from "./doubleTap";
import { digitOf, findClass, inKeyOrder, matching } from "./matching";
import { useKeys } from "./useKeys";
import { useTicks } from "./useTicks";

export interface PickerProps {
  pool: Pool;
  itemId: string;
  current?: Label | null | undefined;
  guess?: Label | null | undefined;
  confidence?: number | null | undefined;
  /** When it changes, what was ticked and not saved is forgotten. */
  turn?: number;
  onPick: (label: Label) => void;
}

export function usePicker({ pool, itemId, current, guess: guessed, turn, onPick }: PickerProps) {
  const filterBox = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [highlight, setHighlight] = useState(0);
  const { ticked, setTicked, markAsSent } = useTicks(itemId, classesOf(current), turn);
  const adding = useAction();
  const shownId = useRef(itemId);
  shownId.current = itemId;

  const filter = typed.trim();
  const matches = matching(inKeyOrder(pool), filter);
  const highlighted = filter ? matches[highlight] : undefined;
  const newClass = filter && can("lead") && !findClass(pool.classes, filter) ? filter : null;
  // Until there are two classes to choose from, a name that finds none is no slip of the hand.
  const entersNewClass = newClass !== null && matches.length === 0 && pool.classes.length < 2;
  // A guess from before a class was renamed or removed is no longer on offer.
  const guess = guessed && stillExists(guessed, pool.classes) ? guessed : null;
  const onEnter = pool.multi_label && (ticked.length > 0 || current) ? ticked : guess;

  function type(text: string) {
    setTyped(text.trimStart());
    setHighlight(0);
  }

  useLayoutEffect(() => type(""), [itemId, JSON.stringify(current)]);

  function pick(label: Label, event: Event) {
    if (isDoubleTap(event)) return;
    markAsSent();
    onPick(label);
  }

  function choose(name: string, event: Event) {
    if (pool.multi_label) {
      setTicked(toggled(ticked, name));
    } else if (filter) {
      noteGesture(event); // Typing shows that the text was read, so this is no echo. But it may get one.
      onPick(name);
    } else {
      pick(name, event);
    }
    type("");
  }

  /** The class is then highlighted, and is one more key or tap away. */
  async function addClass(name: string) {
    await changePool(pool.id, { add_classes: [name] });
    filterBox.current?.focus();
  }

  function takeTyped(event: Event) {
    if (highlighted) return choose(highlighted, event);
    if (!entersNewClass) return;
    void adding.run(async () => {
      await addClass(filter);
      if (shownId.current === itemId) choose(filter, event);
    });
  }

  function actionOf(event: KeyboardEvent): (() => void) | undefined {
    const move = (steps: number) => setHighlight(Math.max(0, Math.min(highlight + steps, matches.length - 1)));
    if (filter) {
      const actions: Record<string, () => void> = {
        Enter: () => takeTyped(event),
        ArrowDown: () => move(1),
        ArrowUp: () => move(-1),
        Escape: () => type(""),
      };
      return actions[event.key];
    }
    if (event.key === "Enter" && event.shiftKey && pool.multi_label) return () => pick([], event);
    if (event.key === "Enter") return () => onEnter && pick(onEnter, event);
    const keyed = pool.classes.find((name) => digitOf(pool, name) === event.key);
    return keyed ? () => choose(keyed, event) : undefined;
  }

  useKeys(filterBox, (event) => {
    const action = actionOf(event);
    if (action) {
      event.preventDefault();
      action();
    } else if (/^\S$|^(Backspace|Dead|Process)$/u.test(event.key)) {
      filterBox.current?.focus({ preventScroll: true }); // The letter then lands in the box.
    }
  });

  return {
    filterBox,
    typed,
    type,
    matches,
    highlighted,
    ticked,
    newClass,
    entersNewClass,
    guess,
    onEnter,
    pick,
    choose,
    addClass,
  };
}
