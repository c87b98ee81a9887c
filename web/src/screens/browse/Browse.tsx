import { type ItemQuery, listItems } from "../../api/items";
import { getAgreement } from "../../api/pools";
import type { Pool } from "../../api/types";
import { asChoices, Menu, TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { ItemList } from "../../items/ItemList";
import { allSaved } from "../../state/outbox";
import { useForm } from "../../state/useForm";
import { useLoad } from "../../state/useLoad";
import { usePages } from "../../state/usePages";
import { useSettled } from "../../state/useSettled";

const PAGE_SIZE = 50;

const STATES: Record<string, ItemQuery> = {
  Any: {},
  Open: { split: "candidate" },
  "Labeled, for training": { split: "train" },
  "Kept for checking": { split: "validation" },
  Skipped: { split: "skipped" },
  Disputed: { disputed: true },
};

export function Browse({ pool, details }: { pool: Pool; details: string[] }) {
  const label = details[0] === "found" ? (pool.target ?? "") : "";
  const { values, bind } = useForm({ words: "", id: "", label, state: "Any", annotator: "" });
  const people = useLoad(() => getAgreement(pool.id), []).value?.annotators ?? [];

  const id = useSettled(values.id.trim());
  const query: ItemQuery = {
    ...STATES[values.state],
    q: useSettled(values.words.trim()) || undefined,
    id: id ? [id] : undefined,
    label: values.label || undefined,
    annotator: values.annotator || undefined,
    limit: PAGE_SIZE,
  };
  const pages = usePages((cursor) => allSaved().then(() => listItems(pool.id, { ...query, cursor })), [query]);

  return (
    <Card title="Texts">
      <div class="fields">
        <TextField label="Search" type="search" {...bind("words")} />
        <Menu label="Class" {...bind("label")} choices={[["", "Any"], ...asChoices(pool.classes)]} />
        <Menu label="State" {...bind("state")} choices={asChoices(Object.keys(STATES))} />
        <Menu
          label="Labeled by"
          {...bind("annotator")}
          choices={[["", "Anyone"], ...asChoices(people.flatMap(({ name }) => name ?? []))]}
        />
        <TextField label="Id" {...bind("id")} />
      </div>
      <ItemList pool={pool} pages={pages} whenEmpty="No text matches." />
    </Card>
  );
}
