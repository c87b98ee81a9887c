import type { Pool } from "../../api/types";
import { Card, ClassName } from "../../components/figures";
import { count, percent } from "../../wording/format";

export function ClassMix({ pool }: { pool: Pool }) {
  const counts = new Map(Object.entries(pool.class_counts));
  const classes = pool.classes
    .map((name) => ({ name, labels: counts.get(name) ?? 0 }))
    .toSorted((one, other) => other.labels - one.labels);
  const most = classes[0]?.labels ?? 0;

  return (
    <Card title="Class mix">
      {most === 0 ? (
        <p class="soft">No text has a class yet.</p>
      ) : (
        <ul class="class-mix">
          {classes.map(({ name, labels }) => (
            <li key={name}>
              <ClassName name={name} />
              <span class="bar">
                <span style={{ width: percent(labels / most, 1) }} />
              </span>
              <span class="number">
                {count(labels)} <span class="soft">· {percent(labels / pool.counts.labeled)}</span>
              </span>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
