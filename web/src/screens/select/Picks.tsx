import { downloadJob, type JobFormat } from "../../api/downloads";
import { isOpen, pageOfIds } from "../../api/items";
import type { Finished } from "../../api/jobs";
import type { Item, Pool } from "../../api/types";
import { Download, type FileKind, TABLE_FORMATS } from "../../components/Download";
import { asChoices, Menu } from "../../components/fields";
import { Card } from "../../components/figures";
import { OtherSettingsNote, Warnings } from "../../components/notices";
import { ItemList } from "../../items/ItemList";
import { allSaved } from "../../state/outbox";
import { linkTo } from "../../state/route";
import { useForm } from "../../state/useForm";
import { usePages } from "../../state/usePages";
import { counted, labelText, moment, percent } from "../../wording/format";

const FORMATS = [
  ...TABLE_FORMATS,
  ["label-studio", "Label Studio"],
  ["doccano", "doccano"],
  ["argilla", "Argilla"],
  ["prodigy", "Prodigy"],
] as const;

const CONTENTS = {
  "All picks": { current: true },
  "Only the open picks": { only_open: true },
  "The original rows": { original: true },
};

interface Props {
  pool: Pool;
  selection: Finished<"selection">;
  fitsForm: boolean;
}

export function Picks({ pool, selection: { id, result, created_at }, fitsForm }: Props) {
  const pages = usePages((cursor) => allSaved().then(() => pageOfIds(pool.id, result.ids, cursor)), []);
  const { values, bind } = useForm({ content: result.purpose === "train" ? "The original rows" : "All picks" });
  const download = (file: FileKind<JobFormat>) =>
    downloadJob(id, { ...file, ...CONTENTS[values.content as keyof typeof CONTENTS] });
  const mayHaveOpen = pages.rows.some(isOpen) || pages.loadMore !== null;

  function guessFor(item: Item) {
    const pick = result.items.find((each) => each.id === item.id);
    if (!isOpen(item) || pick?.predicted_label == null) return null;
    return (
      <small>
        Guess: {labelText(pick.predicted_label)} ({percent(pick.confidence)})
      </small>
    );
  }

  return (
    <Card title={counted(result.ids.length, "pick")}>
      {!fitsForm && <OtherSettingsNote />}
      <p class="soft">
        Picked on {moment(created_at)}, by {result.strategy}. {result.reason}
      </p>
      <Warnings of={result.warnings} except={["cold_start"]} />
      <Download label="Download" formats={FORMATS} download={download}>
        <Menu label="Content" {...bind("content")} choices={asChoices(Object.keys(CONTENTS))} />
      </Download>
      {mayHaveOpen && (
        <a class="button" href={linkTo(pool.id, "label", "picks", id)}>
          Label these
        </a>
      )}
      <ItemList pool={pool} pages={pages} whenEmpty="There is nothing to show." remark={guessFor} />
    </Card>
  );
}
