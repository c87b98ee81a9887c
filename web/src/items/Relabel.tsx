import { useRef, useState } from "preact/hooks";
import type { Item, Label, Pool } from "../api/types";
import { ClassPicker } from "../labeling/ClassPicker";
import { dismiss, showFailure, type Toast } from "../state/toasts";

export function Relabel({ pool, item, save }: { pool: Pool; item: Item; save: (label: Label) => Promise<unknown> }) {
  const [waitingCount, setWaitingCount] = useState(0);
  const lastSave = useRef<Promise<unknown>>(Promise.resolve());
  const failure = useRef<Toast>();

  async function tryToSave(label: Label) {
    if (failure.current) dismiss(failure.current);
    try {
      await save(label);
    } catch (error) {
      failure.current = showFailure(error);
    }
  }

  /** A correction during a slow save follows it, so the last choice stands. */
  async function saveInOrder(label: Label) {
    setWaitingCount((count) => count + 1);
    lastSave.current = lastSave.current.then(() => tryToSave(label));
    await lastSave.current;
    setWaitingCount((count) => count - 1);
  }

  return (
    <div class="stack" aria-busy={waitingCount > 0}>
      <ClassPicker pool={pool} itemId={item.id} current={item.label} onPick={saveInOrder} />
      <small>A label that you choose here is final. It stands whatever others have answered.</small>
    </div>
  );
}
