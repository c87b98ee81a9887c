import { Card } from "../../components/figures";
import type { Account } from "./account";
import { measuresOf } from "./measures";

export function Quality(account: Account) {
  const measures = measuresOf(account);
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
