import { useState } from "preact/hooks";
import { downloadModel, downloadPool, type PoolFormat } from "../../api/downloads";
import { firstItems } from "../../api/items";
import { finish, startTraining } from "../../api/jobs";
import { getProgress } from "../../api/pools";
import { Button } from "../../components/actions";
import { Download, type FileKind, TABLE_FORMATS } from "../../components/Download";
import { Menu } from "../../components/fields";
import { Card } from "../../components/figures";
import { allSaved } from "../../state/outbox";
import { showNote } from "../../state/toasts";
import { useLoad } from "../../state/useLoad";
import { isGoalMet } from "../../wording/standing";
import { type Content, contentsOf } from "./contents";
import type { PoolStatus } from "./status";

const REFERENCE_FORMATS = [...TABLE_FORMATS, ["ris", "RIS, for a reference manager"]] as const;

async function cameAsReferences(poolId: string): Promise<boolean> {
  const { items } = await firstItems(poolId, {}, 20);
  return items.some(({ meta }) => meta && "type_of_reference" in meta);
}

async function trainAndDownload(poolId: string): Promise<void> {
  showNote("The model is being trained. Its download follows.");
  await allSaved();
  const { result } = await finish<"training">(await startTraining(poolId));
  await downloadModel(result.model.id as string); // Only a user's own probabilities make a model with no id.
}

export function Downloads({ pool, progress }: PoolStatus) {
  const [chosenName, setChosenName] = useState("");
  const isReferences = useLoad(() => cameAsReferences(pool.id), [pool.counts.items]).value;
  const chosenAmong = (all: [Content, ...Content[]]) => all.find(({ name }) => name === chosenName) ?? all[0];
  const contents = contentsOf({ pool, progress });
  const chosen = chosenAmong(contents);

  /** A colleague may have finished the pool again since this screen last looked. */
  async function download(file: FileKind<PoolFormat>) {
    const { query, ending } = chosenAmong(contentsOf({ pool, progress: await getProgress(pool.id) }));
    return downloadPool(pool.id, { ...query, ...file }, ending);
  }

  return (
    <Card title="Download">
      <p>
        {chosen.holds} {!isGoalMet(progress) && "The work is not done yet."}
      </p>
      <Download label="Download" formats={isReferences ? REFERENCE_FORMATS : TABLE_FORMATS} download={download}>
        <Menu
          label="What to download"
          value={chosen.name}
          onChange={setChosenName}
          choices={contents.map(({ name }) => [name, name])}
        />
      </Download>
      {progress.counts.human > 0 && (
        <div class="aside row spread">
          <p class="soft">
            A model that has learned from all of people’s labels runs on new texts with <code>entropick predict</code>.
            The guarantee does not cover those.
          </p>
          <Button action={() => trainAndDownload(pool.id)}>Download the model</Button>
        </div>
      )}
    </Card>
  );
}
