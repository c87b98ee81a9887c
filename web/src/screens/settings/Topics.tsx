import { latestJob, type Results, startTopics } from "../../api/jobs";
import type { Pool } from "../../api/types";
import { Button } from "../../components/actions";
import { Card } from "../../components/figures";
import { JobProgress } from "../../components/JobProgress";
import { Warnings } from "../../components/notices";
import { linkTo } from "../../state/route";
import { mayLeave } from "../../state/unsavedWork";
import { useJob } from "../../state/useJob";
import { TopicForm } from "./TopicForm";

const FEWEST_TOPICS = 2;
const MOST_TOPICS = 60;

async function currentTopics(pool: Pool) {
  const job = await latestJob(pool.id, "topics");
  const result = job?.result as Results["topics"] | null | undefined;
  const isOutdated = result && result.pool_version !== pool.version;
  return job && !isOutdated ? job : startTopics(pool.id);
}

export function Topics({ pool }: { pool: Pool }) {
  const job = useJob<"topics">(() => currentTopics(pool));
  const found = job.isBusy ? undefined : job.finished;
  const count = found?.result.topics.length ?? 0;

  function regroup(wanted?: number) {
    if (mayLeave()) job.start(() => startTopics(pool.id, wanted));
  }

  return (
    <Card title="Make classes of the topics">
      <p>
        These are groups of similar texts. Tick those that you want as classes, and name them as you like. Topics with
        the same name become one class. You can also <a href={linkTo(pool.id, "settings")}>type your own classes</a>.
      </p>
      <JobProgress of={job} />
      {!job.isBusy && (
        <div class="row">
          {!found && <Button action={() => regroup()}>Find the topics</Button>}
          {count > FEWEST_TOPICS && <Button action={() => regroup(Math.ceil(count / 2))}>Fewer topics</Button>}
          {found && 2 * count <= MOST_TOPICS && <Button action={() => regroup(2 * count)}>More topics</Button>}
        </div>
      )}
      {found && <Warnings of={found.result.warnings} />}
      {found && <TopicForm key={found.id} pool={pool} topics={found.result.topics} />}
    </Card>
  );
}
