import type { Item, Label, Pool } from "../api/types";
import { NameForm } from "../components/NameForm";
import { ClassPicker } from "../labeling/ClassPicker";
import { annotator } from "../state/person";
import { useAction } from "../state/useAction";

export function Relabel({ pool, item, save }: { pool: Pool; item: Item; save: (label: Label) => Promise<unknown> }) {
  const { isBusy, run } = useAction();
  if (!annotator.value) return <NameForm />;
  return (
    <div aria-busy={isBusy}>
      <ClassPicker pool={pool} itemId={item.id} current={item.label} onPick={(label) => run(() => save(label))} />
    </div>
  );
}
