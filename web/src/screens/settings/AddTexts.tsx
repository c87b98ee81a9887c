import { useState } from "preact/hooks";
import { Refusal } from "../../api/client";
import type { Notice, Pool } from "../../api/types";
import { type Preview, Upload } from "../../api/uploads";
import { ActionForm } from "../../components/actions";
import { Tick } from "../../components/fields";
import { Card } from "../../components/figures";
import { Warnings } from "../../components/notices";
import { ColumnMenus } from "../../files/ColumnMenus";
import { DropZone } from "../../files/DropZone";
import { FilePreview } from "../../files/FilePreview";
import { asFields } from "../../files/fileSettings";
import { newWarnings } from "../../files/uploadWarnings";
import { type ChosenFile, rememberColumns, useUploadForm } from "../../files/useUploadForm";
import { acceptPool } from "../../state/pool";
import { linkTo } from "../../state/route";
import { useUnsavedWork } from "../../state/unsavedWork";
import { counted, listed, quoted } from "../../wording/format";

const REPEAT_ANYWAY = "Add them again, and have them twice";

interface Added {
  fileName: string;
  total: number;
  newClasses: string[];
  warnings: Notice[];
}

export function AddTexts({ pool }: { pool: Pool }) {
  const [added, setAdded] = useState<Added | null>(null);
  return (
    <Card title="Add texts">
      <DropZone whenEmpty={added && <Receipt pool={pool} added={added} />}>
        {(chosen, clear) => (
          <Addition
            pool={pool}
            chosen={chosen}
            onDone={(news) => {
              setAdded(news);
              clear();
            }}
          />
        )}
      </DropZone>
    </Card>
  );
}

/** A few texts, such as “Thanks”, come again in any week. */
function isMostlyKnown(preview?: Preview): boolean {
  const repeats = preview?.warnings.find(({ code }) => code === "texts_would_repeat")?.params;
  return repeats !== undefined && 2 * Number(repeats.count) >= Number(repeats.among);
}

function Addition({ pool, chosen, onDone }: { pool: Pool; chosen: ChosenFile; onDone: (added: Added) => void }) {
  const [upload] = useState(() => new Upload());
  const [before] = useState(pool); // After a lost answer, `pool` has the texts already.
  const [fileToRepeat, setFileToRepeat] = useState<ChosenFile | null>(null);
  const fileForm = useUploadForm(chosen, pool);
  const mayRepeat = fileToRepeat === chosen;
  useUnsavedWork(true);

  async function add() {
    const { settings, preview } = await fileForm.currentReading();
    if (isMostlyKnown(preview) && !mayRepeat) {
      throw new Refusal("repeats", `Nothing was added. If you do want these texts twice, tick “${REPEAT_ANYWAY}”.`);
    }
    const grown = await upload.toPool(pool.id, chosen.file, asFields(settings));
    acceptPool(grown);
    if (settings.text_column || settings.label_column) rememberColumns(pool, settings);
    onDone({
      fileName: chosen.file.name,
      total: grown.counts.items,
      newClasses: grown.classes.filter((name) => !before.classes.includes(name)),
      warnings: newWarnings(grown, preview, before),
    });
  }

  return (
    <ActionForm submitLabel="Add these texts" isBlocked={fileForm.isUnreadable} action={add}>
      <ColumnMenus upload={fileForm} isNewPool={false} />
      <FilePreview upload={fileForm} />
      {isMostlyKnown(fileForm.preview.value) && (
        <Tick label={REPEAT_ANYWAY} value={mayRepeat} onChange={(yes) => setFileToRepeat(yes ? chosen : null)} />
      )}
    </ActionForm>
  );
}

function Receipt({ pool, added }: { pool: Pool; added: Added }) {
  const newClasses = added.newClasses.filter((name) => pool.classes.includes(name));
  return (
    <div class="stack" role="status">
      <p class="notice good">
        {quoted(added.fileName)} was added, which makes {counted(added.total, "text")}.{" "}
        <a href={linkTo(pool.id, "progress")}>See what is left to do</a>.
      </p>
      {newClasses.length > 0 && (
        <p class="notice">
          The file brought new classes: {listed(newClasses)}. If one is a typo, give it the right name under Classes.
        </p>
      )}
      <Warnings of={added.warnings} />
    </div>
  );
}
