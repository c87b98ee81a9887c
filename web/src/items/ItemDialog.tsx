import { useState } from "preact/hooks";
import { getItems } from "../api/items";
import type { Item, Pool } from "../api/types";
import { Button } from "../components/actions";
import { Confirm, Dialog } from "../components/Dialog";
import { FullText } from "../components/figures";
import { can, myName } from "../state/me";
import { useLoad } from "../state/useLoad";
import { quoted, shortened } from "../wording/format";
import { answerBy } from "./answers";
import { remove, rewrite, settle, unskip, withdraw } from "./changes";
import { History } from "./History";
import { ItemState, Votes } from "./ItemState";
import { Relabel } from "./Relabel";
import { TextEditor } from "./TextEditor";
import { useChanges } from "./useChanges";

interface Props {
  pool: Pool;
  item: Item;
  onClose: () => void;
}

/** One text, which follows what colleagues do to it while it is open. */
export function ItemDialog({ pool, item: listed, onClose }: Props) {
  const found = useLoad(() => getItems(pool.id, [listed.id]), [pool.revision]).value;
  const isGone = found?.length === 0;
  const { item, change } = useChanges(found?.[0] ?? listed);
  const [step, setStep] = useState<"reading" | "editing" | "deleting">("reading");
  const goBack = () => setStep("reading");
  const title = `Text ${shortened(item.id, 40)}`;

  if (step === "editing") {
    const save = (text: string) => change((seen) => rewrite(pool.id, seen, text)).then(goBack);
    return (
      <Dialog key="edit" title="Edit the text" onClose={goBack}>
        <TextEditor stored={isGone ? null : item.text} save={save} />
      </Dialog>
    );
  }
  if (isGone) {
    return (
      <Dialog key="gone" title={title} onClose={onClose}>
        <p class="notice" role="status">
          Someone has deleted this text.
        </p>
      </Dialog>
    );
  }
  if (step === "deleting") {
    return (
      <Confirm title="Delete this text?" action={() => remove(pool.id, item).then(onClose)} onClose={goBack}>
        {quoted(item.text, 120)} will be erased, with its labels and history.
      </Confirm>
    );
  }

  const canWithdraw = answerBy(item, myName()) !== undefined;
  return (
    <Dialog title={title} onClose={onClose}>
      <FullText text={item.text} />
      <div class="row" role="status">
        <ItemState item={item} />
        <Votes item={item} />
      </div>
      <Relabel pool={pool} item={item} save={(label) => change((seen) => settle(pool.id, seen, label))} />
      <div class="row">
        {item.split === "skipped" && can("lead") && (
          <Button action={() => change((seen) => unskip(pool.id, seen))}>Unskip</Button>
        )}
        {canWithdraw && <Button action={() => change((seen) => withdraw(pool.id, seen))}>Take my answer back</Button>}
        {can("lead") && <Button action={() => setStep("editing")}>Edit</Button>}
        {can("lead") && <Button action={() => setStep("deleting")}>Delete</Button>}
      </div>
      <OtherColumns item={item} />
      <h3>History</h3>
      <History poolId={pool.id} item={item} />
    </Dialog>
  );
}

function OtherColumns({ item }: { item: Item }) {
  const columns = Object.entries(item.meta ?? {});
  if (columns.length === 0) return null;
  return (
    <details>
      <summary>Other columns</summary>
      {columns.map(([name, value]) => (
        <p key={name}>
          <span class="soft">{name}:</span> {typeof value === "string" ? value : JSON.stringify(value)}
        </p>
      ))}
    </details>
  );
}
