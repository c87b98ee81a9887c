import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { firstItems } from "../../api/items";
import { getAgreement } from "../../api/pools";
import type { Pool } from "../../api/types";
import { Button } from "../../components/actions";
import { asChoices, Menu, TextField } from "../../components/fields";
import { Card } from "../../components/figures";
import { ItemList } from "../../items/ItemList";
import { useTexts } from "../../items/useTexts";
import { progress } from "../../state/progress";
import { linkTo } from "../../state/route";
import { type Form, useDraft } from "../../state/useForm";
import { useLoad } from "../../state/useLoad";
import { useSettled } from "../../state/useSettled";
import { counted, quoted } from "../../wording/format";
import { addressOf, countNarrowing, type Filters, filtersIn, NO_FILTERS, queryOf, STATE_CHOICES } from "./filters";
import { TextChanges } from "./TextChanges";

const PAGE_SIZE = 50;

export function Browse({ pool, details }: { pool: Pool; details: string[] }) {
  const form = useDraft(filtersIn(details[0] ?? "", pool.target));
  const address = useSettled(addressOf(form.values));
  const filters = filtersIn(address, pool.target);
  const texts = useTexts(pool, (count) => firstItems(pool.id, queryOf(filters), count), address, PAGE_SIZE);

  useLayoutEffect(form.clear, [details]);
  // This adds no step to the browser's history, so Back leaves Browse and does not replay each letter.
  useEffect(() => history.replaceState(null, "", linkTo(pool.id, "browse", ...(address ? [address] : []))), [address]);

  function showAll() {
    for (const name of Object.keys(NO_FILTERS) as (keyof Filters)[]) form.bind(name).onChange("");
  }

  return (
    <>
      <Card title="Texts">
        <FilterFields pool={pool} form={form} />
        <div class="row spread hits">
          <p class="soft" role="status">
            {texts.total !== undefined && hitsSentence(pool, filters, texts.total)}
          </p>
          {address && (
            <Button look="quiet" action={showAll}>
              Show all texts
            </Button>
          )}
        </div>
        <ItemList pool={pool} texts={texts} />
      </Card>
      <TextChanges pool={pool} />
    </>
  );
}

function hitsSentence(pool: Pool, filters: Filters, total: number): string {
  if (!addressOf(filters)) return total > 0 ? counted(total, "text") : "This pool has no texts yet.";
  if (filters.label && !pool.classes.includes(filters.label)) {
    return `The pool has no class ${quoted(filters.label)}. It may have been renamed.`;
  }
  const hits = total > 0 ? `${counted(total, "text matches", "texts match")}.` : "No text matches.";
  const leavesModelOut = filters.label && filters.state !== "model" && progress.value?.counts.model;
  return leavesModelOut ? `${hits} Those that the model gave this class are under “State”.` : hits;
}

/** On a phone, all but the search wait behind a button, so that the texts are on the first screen. */
function FilterFields({ pool, form: { values, bind } }: { pool: Pool; form: Form<Filters> }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const people = useLoad(() => getAgreement(pool.id), [isUnfolded]).value?.annotators ?? [];
  const names = people.flatMap(({ name }) => name ?? []);
  const inUse = countNarrowing(values);

  return (
    <div class="filters">
      <TextField label="Search" type="search" {...bind("words")} />
      <button type="button" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
        {inUse > 0 ? `Filters (${inUse})` : "Filters"}
      </button>
      <div class="narrowing">
        <Menu label="Class" {...bind("label")} choices={[["", "Any"], ...asChoices(pool.classes)]} />
        <Menu label="State" {...bind("state")} choices={STATE_CHOICES} />
        <Menu label="Labeled by" {...bind("annotator")} choices={[["", "Anyone"], ...asChoices(names)]} />
        <TextField label="Id" {...bind("id")} />
      </div>
    </div>
  );
}
