import { useState } from "preact/hooks";
import { deleteItem } from "../api/items";
import type { Item, Pool } from "../api/types";
import { ActionForm, Button } from "../components/actions";
import { Confirm, Dialog } from "../components/Dialog";
import { TextArea } from "../components/fields";
import { FullText } from "../components/figures";
import { annotator } from "../state/person";
import { refreshPool } from "../state/pool";
import { shortened } from "../wording/format";
import { rewrite, settle, unskip, withdraw } from "./changes";
import { History } from "./History";
import { ItemState, Votes } from "./ItemState";
import { Relabel } from "./Relabel";

interface Props {
  pool: Pool;
  item: Item;
  /** Null when the text was deleted. */
  onChange: (item: Item | null) => void;
  onClose: () => void;
}

export function ItemDialog({ pool, item, onChange, onClose }: Props) {
  const [draft, setDraft] = useState<string | null>(null);
  const [isDeleting, setDeleting] = useState(false);
  const otherColumns = Object.entries(item.meta ?? {});
  const hasOwnAnswer = annotator.value && item.annotations.some((each) => each.annotator === annotator.value);

  async function saveText(text: string) {
    onChange(await rewrite(pool.id, item, text));
    setDraft(null);
  }

  async function remove() {
    await deleteItem(pool.id, item.id);
    onChange(null);
    await refreshPool(pool.id);
  }

  if (draft !== null) {
    return (
      <Dialog key="edit" title={`Edit text ${item.id}`} onClose={() => setDraft(null)}>
        <ActionForm submitLabel="Save the text" action={() => saveText(draft)}>
          <TextArea label="Text" rows={10} value={draft} onChange={setDraft} />
        </ActionForm>
      </Dialog>
    );
  }
  if (isDeleting) {
    return (
      <Confirm title="Delete this text?" action={remove} onClose={() => setDeleting(false)}>
        “{shortened(item.text, 120)}” will be erased, with its labels and history.
      </Confirm>
    );
  }
  return (
    <Dialog title={`Text ${item.id}`} onClose={onClose}>
      <FullText text={item.text} />
      <div class="row" role="status">
        <ItemState item={item} />
        <Votes item={item} />
      </div>
      <Relabel pool={pool} item={item} save={(label) => settle(pool.id, item, label).then(onChange)} />
      <div class="row">
        {item.split === "skipped" && <Button action={() => unskip(pool.id, item).then(onChange)}>Unskip</Button>}
        {hasOwnAnswer && <Button action={() => withdraw(pool.id, item).then(onChange)}>Take my answer back</Button>}
        <Button action={() => setDraft(item.text)}>Edit</Button>
        <Button action={() => setDeleting(true)}>Delete</Button>
      </div>
      {otherColumns.length > 0 && (
        <details>
          <summary>Other columns</summary>
          {otherColumns.map(([name, value]) => (
            <p key={name}>
              <span class="soft">{name}:</span> {typeof value === "string" ? value : JSON.stringify(value)}
            </p>
          ))}
        </details>
      )}
      <h3>History</h3>
      <History poolId={pool.id} item={item} />
    </Dialog>
  );
}
