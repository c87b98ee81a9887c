// A program can finish a pool with its own checks and a completion. The loop does not count that, so it stands apart.

import { downloadPool, type PoolFormat } from "../../api/downloads";
import { finish, getJob, latestJob } from "../../api/jobs";
import { countCompleted } from "../../api/pools";
import { Download, type FileKind, TABLE_FORMATS } from "../../components/Download";
import { Tick } from "../../components/fields";
import { Card, Figures } from "../../components/figures";
import { Failure } from "../../components/notices";
import { useForm } from "../../state/useForm";
import { useLoad } from "../../state/useLoad";
import { count, moment } from "../../wording/format";
import { guaranteeSentence, type PoolStatus } from "./status";

/** The newest completion as it is now, unless a loop has finished the pool since. */
async function newestCompletion({ pool, progress }: PoolStatus) {
  const job = await latestJob(pool.id, "completion");
  if (!job) return null;
  const loop = progress.completion ? await getJob(progress.completion) : null;
  if (loop && new Date(loop.created_at) > new Date(job.created_at)) return null;
  const { result } = await finish<"completion">(job);
  return { job, confidence: result.confidence, now: await countCompleted(pool.id, job.id) };
}

export function ByHand(status: PoolStatus) {
  const { pool, progress } = status;
  const { values, bind } = useForm({ original: false });
  const loading = useLoad(() => newestCompletion(status), [pool.revision, progress.completion]);
  if (!loading.value) return <Failure error={loading.error} retry={loading.reload} />;
  const { job, confidence, now } = loading.value;

  async function download(file: FileKind<PoolFormat>) {
    const completion = ((await newestCompletion(status))?.job ?? job).id;
    loading.reload();
    return downloadPool(pool.id, { ...file, completion, original: values.original }, "completed");
  }

  return (
    <Card title="Finished through the API">
      <p>
        On {moment(job.created_at)}, a program had the model label this pool.{" "}
        {guaranteeSentence(now, now.error_bound, confidence)} The rest of this screen does not count those labels.
      </p>
      <Figures
        of={{ "Labeled by people": count(now.human), "Labeled by the model": count(now.model), Open: count(now.open) }}
      />
      <Download label="Download that result" formats={TABLE_FORMATS} download={download}>
        <Tick label="As the original rows" {...bind("original")} />
      </Download>
    </Card>
  );
}
