import { getHistory } from "../api/items";
import type { Item, Schemas } from "../api/types";
import { PagedList } from "../components/PagedList";
import { usePages } from "../state/usePages";
import { labelText, moment } from "../wording/format";

type Change = Schemas["LabelChange"];

function who({ annotator, source, origin }: Change): string {
  const unnamed = origin === "upload" ? "The file" : "Someone";
  return annotator ?? (source === "model" ? "A model" : unnamed);
}

function what({ action, label, final, source }: Change): string {
  const verb = source === "model" ? "suggested" : final ? "settled it as" : "labeled it";
  const words = {
    label: `${verb} “${labelText(label ?? [])}”`,
    withdraw: "took their answer back",
    skip: "skipped it",
    unskip: "unskipped it",
  };
  return words[action];
}

export function History({ poolId, item }: { poolId: string; item: Item }) {
  const pages = usePages((cursor) => getHistory(poolId, { id: [item.id], cursor }), [item]);
  return (
    <PagedList
      of={pages}
      whenEmpty={item.label === null ? "Nobody has answered yet." : "The label came with the upload."}
    >
      {(change, index) => (
        <li key={index} class="row spread">
          <span>
            {who(change)} {what(change)}
          </span>
          <span class="soft">{change.at && moment(change.at)}</span>
        </li>
      )}
    </PagedList>
  );
}
