import { Card } from "../../components/figures";
import { measuresOf } from "./measures";
import type { PoolStatus } from "./status";

export function Quality(status: PoolStatus) {
  const measures = measuresOf(status);
  if (measures.length === 0) return null;
  return (
    <Card title="Quality">
      <dl class="figures measures">
        {measures.map(({ name, value, meaning }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
            <dd class="meaning">{meaning}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
