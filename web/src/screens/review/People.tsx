import { getAgreement } from "../../api/pools";
import type { Pool } from "../../api/types";
import { Card } from "../../components/figures";
import { LoadStatus } from "../../components/notices";
import { useLoad } from "../../state/useLoad";
import { count, counted, percent } from "../../wording/format";

export function People({ pool }: { pool: Pool }) {
  const agreement = useLoad(() => getAgreement(pool.id), [pool.revision]);
  const { alpha = null, items = 0, annotators = [] } = agreement.value ?? {};
  return (
    <Card title="People">
      <LoadStatus of={agreement} />
      {annotators.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>Name</th>
              <th class="number">Labels</th>
              <th class="number">Agrees with others</th>
            </tr>
          </thead>
          <tbody>
            {annotators.map((person) => (
              <tr key={person.name}>
                <td>{person.name}</td>
                <td class="number">{count(person.labels)}</td>
                <td class="number">{percent(person.agreement)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {agreement.value && (
        <p class="soft">
          {alpha === null
            ? "Agreement is measured once two people have labeled the same texts, each without the other’s answer."
            : `On ${counted(items, "text")} with several answers, the team’s agreement is ${alpha.toFixed(2)}, where 1 is full and 0 is chance (Krippendorff’s alpha).`}
        </p>
      )}
    </Card>
  );
}
