import { downloadJob, type JobFormat } from "../../api/downloads";
import { getItems, isOpen, type Texts } from "../../api/items";
import type { Finished } from "../../api/jobs";
import type { Item, Pool } from "../../api/types";
import { Download, type FileKind, TABLE_FORMATS } from "../../components/Download";
import { Menu } from "../../components/fields";
import { Card } from "../../components/figures";
import { OtherSettingsNote, Warnings } from "../../components/notices";
import { stillExists } from "../../items/answers";
import { ItemList } from "../../items/ItemList";
import { useTexts } from "../../items/useTexts";
import { useForm } from "../../state/useForm";
import { counted, labelText, moment, percent } from "../../wording/format";
import { stillTrue } from "./pickWarnings";

const PAGE_SIZE = 20;

const TOOL_FORMATS = [
  ["label-studio", "Label Studio"],
  ["doccano", "doccano"],
  ["argilla", "Argilla"],
  ["prodigy", "Prodigy"],
] as const;

const CONTENTS = {
  today: { words: "The picks, with today’s labels", query: { current: true } },
  open: { words: "Only the picks that no person has labeled", query: { only_open: true } },
  original: { words: "Your rows as uploaded, without later labels", query: { original: true } },
};
type Content = keyof typeof CONTENTS;
const CONTENT_CHOICES = Object.entries(CONTENTS).map(([name, { words }]) => [name as Content, words] as const);

interface Props {
  pool: Pool;
  selection: Finished<"selection">;
  fitsForm: boolean;
}

export function Picks({ pool, selection: { id, result, created_at }, fitsForm }: Props) {
  async function firstPicks(count: number): Promise<Texts> {
    const total = result.ids.length;
    return { items: await getItems(pool.id, result.ids.slice(0, count)), total, hasMore: total > count };
  }

  function guessFor(item: Item) {
    const { predicted_label: guess, confidence } = result.items.find((pick) => pick.id === item.id) ?? {};
    if (!isOpen(item) || guess == null || !stillExists(guess, pool.classes)) return null;
    return (
      <small>
        Guess: {labelText(guess)} ({percent(confidence)})
      </small>
    );
  }

  const texts = useTexts(pool, firstPicks, id, PAGE_SIZE);
  const { values, bind } = useForm<{ content: Content }>({ content: "today" });
  const download = (file: FileKind<JobFormat>) => downloadJob(id, { ...file, ...CONTENTS[values.content].query });

  return (
    <Card title={counted(result.ids.length, "pick")}>
      {!fitsForm && <OtherSettingsNote />}
      <p class="soft">Picked on {moment(created_at)}.</p>
      <Warnings of={stillTrue(result.warnings, pool)} />
      {result.ids.length > 0 && (
        <Download label="Download" formats={[...TABLE_FORMATS, ...TOOL_FORMATS]} download={download}>
          <Menu label="Content" {...bind("content")} choices={CONTENT_CHOICES} />
        </Download>
      )}
      <details>
        <summary>How they were picked</summary>
        <p>
          The strategy was {result.strategy}. {result.reason}
        </p>
      </details>
      <ItemList pool={pool} texts={texts} remark={guessFor} />
    </Card>
  );
}
