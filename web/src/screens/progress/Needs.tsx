import { Card } from "../../components/figures";
import { can } from "../../state/me";
import { linkTo } from "../../state/route";
import { NewTopic, type Topic } from "./NewTopic";
import { needsOf } from "./needsOf";
import type { PoolStatus } from "./status";

export function Needs({ pool, progress }: PoolStatus) {
  const needs = needsOf({ pool, progress });
  const topic = progress.warnings.find(({ code }) => code === "new_topic")?.params as Topic | undefined;
  if (needs.length === 0 && !topic) return null;

  return (
    <Card title="Needs your attention">
      {needs.map(({ text, remedy }) => (
        <div key={text} class="need notice row spread">
          <p>{text}</p>
          {remedy && can(remedy.needs) && (
            <a class="button" href={linkTo(pool.id, remedy.path)}>
              {remedy.words}
            </a>
          )}
        </div>
      ))}
      {topic && <NewTopic pool={pool} topic={topic} />}
    </Card>
  );
}
