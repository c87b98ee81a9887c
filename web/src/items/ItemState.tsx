import type { Item } from "../api/types";
import { Tags } from "../components/figures";
import { labelText } from "../wording/format";
import { isDisputed, isTied } from "./answers";

export function ItemState({ item }: { item: Item }) {
  if (item.label !== null) {
    return (
      <>
        <Tags label={item.label} />
        {isDisputed(item) && <small>{isTied(item) ? "Tied" : "Disputed"}</small>}
      </>
    );
  }
  if (item.split === "skipped") return <span class="soft">Skipped</span>;
  if (item.model_label == null) return <span class="soft">No label</span>;
  return (
    <>
      <Tags label={item.model_label} />
      <small>By the model</small>
    </>
  );
}

export function Votes({ item }: { item: Item }) {
  const votes = item.annotations.map(({ annotator, label, final, at }) => {
    const who = annotator ?? (at === null ? "The file" : "No name");
    return `${who}: ${labelText(label)}${final ? " (final)" : ""}`;
  });
  if (item.suggestion !== null) votes.push(`Suggested: ${labelText(item.suggestion)}`);
  return <span class="soft">{votes.join(" · ")}</span>;
}
