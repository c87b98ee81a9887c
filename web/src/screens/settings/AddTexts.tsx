import type { Pool } from "../../api/types";
import { uploadItems } from "../../api/uploads";
import { ActionForm } from "../../components/actions";
import { Card } from "../../components/figures";
import { ColumnMenus } from "../../files/ColumnMenus";
import { DropZone } from "../../files/DropZone";
import { FilePreview } from "../../files/FilePreview";
import { type ChosenFile, useUploadForm } from "../../files/useUploadForm";
import { acceptPool } from "../../state/pool";
import { showNote, showWarning } from "../../state/toasts";
import { counted, shortened } from "../../wording/format";

export function AddTexts({ pool }: { pool: Pool }) {
  return (
    <Card title="Add texts">
      <DropZone>
        {(chosen, clear) => <Addition key={chosen.file.name} pool={pool} chosen={chosen} onDone={clear} />}
      </DropZone>
    </Card>
  );
}

function Addition({ pool, chosen, onDone }: { pool: Pool; chosen: ChosenFile; onDone: () => void }) {
  const upload = useUploadForm(chosen, pool);

  async function add() {
    const grown = await uploadItems(pool.id, chosen.file, upload.fields);
    acceptPool(grown);
    showNote(`The pool now has ${counted(grown.counts.items, "text")}.`);
    const newClasses = grown.classes.filter((name) => !pool.classes.includes(name));
    if (newClasses.length > 0) {
      const names = shortened(newClasses.join(", "), 200);
      showWarning(`The file brought new classes: ${names}. If one is a typo, give it the right name under Classes.`);
    }
    onDone();
  }

  return (
    <ActionForm submitLabel="Add these texts" isBlocked={upload.isUnreadable} action={add}>
      <ColumnMenus upload={upload} isNewPool={false} />
      <FilePreview upload={upload} />
    </ActionForm>
  );
}
