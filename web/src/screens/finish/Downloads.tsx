import { downloadModel, downloadPool, type PoolFormat } from "../../api/downloads";
import { finish, startTraining } from "../../api/jobs";
import type { Pool } from "../../api/types";
import { ActionForm } from "../../components/actions";
import { Download, type FileKind, TABLE_FORMATS } from "../../components/Download";
import { Tick } from "../../components/fields";
import { Card } from "../../components/figures";
import { allSaved } from "../../state/outbox";
import { useForm } from "../../state/useForm";

async function trainAndDownload(poolId: string): Promise<void> {
  await allSaved();
  const { result } = await finish<"training">(await startTraining(poolId));
  await downloadModel(result.model.id as string); // Only a user's own probabilities make a model with no id.
}

export function Downloads({ pool, completionId }: { pool: Pool; completionId?: string | undefined }) {
  const { values, bind } = useForm({ original: false, guessOpen: false });
  const download = (file: FileKind<PoolFormat>) =>
    downloadPool(pool.id, {
      ...file,
      completion: completionId,
      original: values.original,
      current: true,
      guess_open: values.guessOpen,
    });

  return (
    <Card title="Download">
      <p class="soft">
        {completionId
          ? "Every text with its label, and whether a person or the model gave it."
          : "Every text, with the labels that people have given so far."}
      </p>
      <Download label="Download the labels" formats={TABLE_FORMATS} download={download}>
        <Tick label="As the original rows" {...bind("original")} />
        {completionId && <Tick label="With guesses for open texts" {...bind("guessOpen")} />}
      </Download>
      <p class="soft">
        The model is trained on all of people’s labels, the checks too. <code>entropick predict</code> runs it on new
        texts, with no service.
      </p>
      <ActionForm submitLabel="Download the model" action={() => trainAndDownload(pool.id)} />
    </Card>
  );
}
