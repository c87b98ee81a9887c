import { useState } from "preact/hooks";
import type { Item, Label, Pool } from "../../api/types";
import { Dialog } from "../../components/Dialog";
import { FullText } from "../../components/figures";
import { getItem, restore, settle } from "../../items/changes";
import { ItemState, Votes } from "../../items/ItemState";
import { Relabel } from "../../items/Relabel";
import { isDoubleTap } from "../../labeling/doubleTap";
import { showWarning } from "../../state/toasts";
import { useAction } from "../../state/useAction";
import { labelText } from "../../wording/format";

interface Props {
  pool: Pool;
  item: Item;
  /** The labels that are one tap away, beside the text's own. */
  offers: Label[];
  remark?: string;
}

/** The row stays after a decision, with an Undo of its own. */
export function ReviewRow({ pool, item: loaded, offers, remark }: Props) {
  const [item, setItem] = useState(loaded);
  const [before, setBefore] = useState<Item | null>(null);
  const [isChoosing, setChoosing] = useState(false);
  const { isBusy, run } = useAction();

  const current = item.label === null ? [] : [item.label];
  const choices = new Map([...current, ...offers].map((label) => [labelText(label), label]));
  const verbFor = (label: Label) =>
    item.label === null ? "Choose" : labelText(label) === labelText(item.label) ? "Confirm" : "Change to";
  // A second tap would land on the button that takes the first one's place.
  const once = (action: () => unknown) => (event: Event) => isDoubleTap(event) || run(action);

  async function decide(label: Label) {
    const undecided = await getItem(pool.id, item.id);
    setItem(await settle(pool.id, item, label));
    setBefore(undecided);
    setChoosing(false);
  }

  async function undo(undecided: Item) {
    const restored = await restore(pool.id, undecided);
    if (JSON.stringify(restored.label) !== JSON.stringify(undecided.label)) {
      showWarning("Your own answer is back. It is now the newest, so it leads until someone settles the text.");
    }
    setItem(restored);
    setBefore(null);
  }

  return (
    <li class="stack review" aria-busy={isBusy}>
      <FullText text={item.text} />
      <div class="row">
        <ItemState item={item} />
        <Votes item={item} />
        <span class="soft">{remark}</span>
      </div>
      <div class="row">
        {before ? (
          <button type="button" onClick={once(() => undo(before))}>
            Undo
          </button>
        ) : (
          [...choices].map(([words, label]) => (
            <button key={words} type="button" onClick={once(() => decide(label))}>
              {verbFor(label)} {words}
            </button>
          ))
        )}
        {!before && (
          <button type="button" class="quiet" onClick={() => setChoosing(true)}>
            Another class…
          </button>
        )}
      </div>
      {isChoosing && (
        <Dialog title="Choose the label" onClose={() => setChoosing(false)}>
          <FullText text={item.text} />
          <Relabel pool={pool} item={item} save={decide} />
        </Dialog>
      )}
    </li>
  );
}
