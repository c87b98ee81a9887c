import { useState } from "preact/hooks";
import { Button } from "../../components/actions";
import { Card, ClassName } from "../../components/figures";
import { count, percent } from "../../wording/format";
import type { PoolStatus } from "./status";

const SHOWN_AT_FIRST = 12;

export function ClassTable({ progress }: PoolStatus) {
  const [showsAll, setShowsAll] = useState(false);
  const classes = progress.classes
    .map((each) => ({ ...each, size: each.human + each.model }))
    .toSorted((one, other) => other.size - one.size);
  const largest = classes[0]?.size ?? 0;
  if (largest === 0) return null;

  const hasModelLabels = progress.counts.model > 0;
  const shown = showsAll ? classes : classes.slice(0, SHOWN_AT_FIRST);
  return (
    <Card title="Each class">
      <table class="class-table">
        <thead>
          <tr>
            <th>Class</th>
            <th class="number">By people</th>
            {hasModelLabels && <th class="number">By the model</th>}
            {hasModelLabels && <th class="number">Missed</th>}
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, size, human, model, missed }) => (
            <tr key={name}>
              <td>
                <div class="name">
                  <ClassName name={name} />
                  <span class="bar">
                    <span style={{ width: percent(size / largest, 1) }} />
                  </span>
                </div>
              </td>
              <td class="number">{count(human)}</td>
              {hasModelLabels && <td class="number">{count(model)}</td>}
              {hasModelLabels && (
                <td class="number">
                  {count(missed.estimate)} <small>(up to {count(missed.high)})</small>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < classes.length && (
        <Button look="quiet" action={() => setShowsAll(true)}>
          Show all {count(classes.length)} classes
        </Button>
      )}
      {hasModelLabels && <small>“Missed” estimates the texts of a class to which the model gave another label.</small>}
      {!hasModelLabels && !progress.done && (
        <small>People read picked texts, so the whole pool may have another mix.</small>
      )}
    </Card>
  );
}
