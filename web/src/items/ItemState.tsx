import type { Item } from "../api/types";
import { Tags } from "../components/figures";
import { labelText, percent } from "../wording/format";

export function ItemState({ item }: { item: Item }) {
  if (item.label !== null) return <Tags label={item.label} />;
  if (item.byModel) {
    return (
      <>
        <Tags label={item.byModel.label} />
        <small>By the model ({percent(item.byModel.confidence)})</small>
      </>
    );
  }
  return <span class="soft">{item.split === "skipped" ? "Skipped" : "Open"}</span>;
}

export function Votes({ item }: { item: Item }) {
  const votes = item.annotations.map(
    ({ annotator, label, final }) => `${annotator ?? "Unnamed"}: ${labelText(label)}${final ? " (final)" : ""}`,
  );
  if (item.suggestion !== null) votes.push(`Suggested: ${labelText(item.suggestion)}`);
  return <span class="soft">{votes.join(" · ")}</span>;
}
