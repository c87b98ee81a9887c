import { useRef, useState } from "preact/hooks";
import type { Item, Label, Pool } from "../api/types";
import { NameForm } from "../components/NameForm";
import { ClassPicker } from "../labeling/ClassPicker";
import { annotator } from "../state/person";
import { showFailure } from "../state/toasts";

export function Relabel({ pool, item, save }: { pool: Pool; item: Item; save: (label: Label) => Promise<unknown> }) {
  const [waitingCount, setWaitingCount] = useState(0);
  const lastSave = useRef<Promise<unknown>>(Promise.resolve());

  /** A correction during a slow save follows it, so the last choice stands. */
  async function saveInOrder(label: Label) {
    setWaitingCount((count) => count + 1);
    lastSave.current = lastSave.current.then(() => save(label)).catch(showFailure);
    await lastSave.current;
    setWaitingCount((count) => count - 1);
  }

  if (!annotator.value) return <NameForm />;
  return (
    <div aria-busy={waitingCount > 0}>
      <ClassPicker pool={pool} itemId={item.id} current={item.label} onPick={saveInOrder} />
    </div>
  );
}
