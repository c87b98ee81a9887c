import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item, Label, Pool } from "../../api/types";
import { Dialog } from "../../components/Dialog";
import { FullText } from "../../components/figures";
import { finalAnswer, isSameLabel, isTied } from "../../items/answers";
import { restore, settle } from "../../items/changes";
import { ItemState, Votes } from "../../items/ItemState";
import { Relabel } from "../../items/Relabel";
import { useChanges } from "../../items/useChanges";
import { isDoubleTap } from "../../labeling/doubleTap";
import { myName } from "../../state/me";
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

/** A settled row says who settled it. No single tap overrules them, and a person's own decision has an Undo. */
export function ReviewRow({ pool, item: loaded, offers, remark }: Props) {
  const { item, change } = useChanges(loaded);
  const [undecided, setUndecided] = useState<Item | null>(null);
  const [isChoosing, setChoosing] = useState(false);
  const { isBusy, run } = useAction();

  const decision = finalAnswer(item);
  const row = useSteadyHeight(decision !== undefined);
  const isOwnDecision = decision?.annotator === myName();
  // On a tie, the text's label is no better than the other answers, so it is not put first, or offered to confirm.
  const leading = isTied(item) ? null : item.label;
  const given = leading === null ? item.annotations.map(({ label }) => label) : [leading];
  const choices = new Map(decision ? [] : [...given, ...offers].map((label) => [labelText(label), label]));

  function verbFor(label: Label): string {
    if (leading === null) return "Choose";
    return isSameLabel(label, leading) ? "Confirm" : "Change to";
  }

  // A second tap would land on the button that takes the first one's place.
  const once = (action: () => unknown) => (event: Event) => isDoubleTap(event) || run(action);

  async function decide(label: Label) {
    await change((seen) => settle(pool.id, seen, label));
    setUndecided(item);
    setChoosing(false);
  }

  async function undo(before: Item) {
    const restored = await change((seen) => restore(pool.id, seen, before));
    if (!isSameLabel(restored.label, before.label)) {
      showWarning("Your own answer is back. It is now the newest, so it leads until someone settles the text.");
    }
    setUndecided(null);
  }

  return (
    <li ref={row} class={decision ? "stack review settled" : "stack review"} aria-busy={isBusy}>
      <FullText text={item.text} />
      <div class="row">
        <ItemState item={item} />
        <Votes item={item} />
        <span class="soft">{remark}</span>
      </div>
      <div class="row choices">
        {decision && <strong>Settled by {isOwnDecision ? "you" : (decision.annotator ?? "someone")}</strong>}
        {isOwnDecision && undecided && (
          <button type="button" onClick={once(() => undo(undecided))}>
            Undo
          </button>
        )}
        {[...choices].map(([words, label]) => (
          <button key={words} type="button" onClick={once(() => decide(label))}>
            {verbFor(label)} {words}
          </button>
        ))}
        <button type="button" class="quiet" onClick={() => setChoosing(true)}>
          Another class…
        </button>
      </div>
      {isChoosing && (
        <Dialog title="Choose the label" onClose={() => setChoosing(false)}>
          <FullText text={item.text} />
          <Votes item={item} />
          <Relabel pool={pool} item={item} save={decide} />
        </Dialog>
      )}
    </li>
  );
}

/** A settled row has fewer buttons. It does not shrink, or the next row's would move under the pointer. */
function useSteadyHeight(isSettled: boolean) {
  const row = useRef<HTMLLIElement>(null);
  const unsettledHeight = useRef(0);
  useLayoutEffect(() => {
    row.current?.style.setProperty("min-height", `${isSettled ? unsettledHeight.current : 0}px`);
    if (!isSettled) unsettledHeight.current = row.current?.offsetHeight ?? 0;
  });
  return row;
}
