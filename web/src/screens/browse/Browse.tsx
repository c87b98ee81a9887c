import { type ItemQuery, listItems, withModelLabels } from "../../api/items";
import { latestJob } from "../../api/jobs";
import { getAgreement } from "../../api/pools";
import type { Item, Page, Pool } from "../../api/types";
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
  "Open, or by the model": { split: "candidate" },
  "Labeled, for training": { split: "train" },
  "Kept for checking": { split: "validation" },
  Skipped: { split: "skipped" },
  Disputed: { disputed: true },
};

async function pageOfTexts(poolId: string, query: ItemQuery): Promise<Page<Item>> {
  await allSaved();
  const [page, completion] = await Promise.all([listItems(poolId, query), latestJob(poolId, "completion")]);
  if (completion?.status !== "succeeded") return page;
  return { ...page, rows: await withModelLabels(poolId, completion.id, page.rows) };
}

export function Browse({ pool, details }: { pool: Pool; details: string[] }) {
  const label = details[0] === "found" ? (pool.target ?? "") : "";
  const state: string = details[0] === "skipped" ? "Skipped" : "Any";
  const { values, bind } = useForm({ words: "", id: "", label, state, annotator: "" });
  const people = useLoad(() => getAgreement(pool.id), []).value?.annotators ?? [];
  const names = people.flatMap(({ name }) => name ?? []);

  const id = useSettled(values.id.trim());
  const query: ItemQuery = {
    ...STATES[values.state],
    q: useSettled(values.words.trim()) || undefined,
    id: id ? [id] : undefined,
    label: values.label || undefined,
    annotator: values.annotator || undefined,
    limit: PAGE_SIZE,
  };
  const pages = usePages((cursor) => pageOfTexts(pool.id, { ...query, cursor }), [query]);

  return (
    <Card title="Texts">
      <div class="fields">
        <TextField label="Search" type="search" {...bind("words")} />
        <Menu label="Class" {...bind("label")} choices={[["", "Any"], ...asChoices(pool.classes)]} />
        <Menu label="State" {...bind("state")} choices={asChoices(Object.keys(STATES))} />
        <Menu label="Labeled by" {...bind("annotator")} choices={[["", "Anyone"], ...asChoices(names)]} />
        <TextField label="Id" {...bind("id")} />
      </div>
      <ItemList pool={pool} pages={pages} whenEmpty="No text matches." />
    </Card>
  );
}
