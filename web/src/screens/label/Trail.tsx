import { Card, Tags } from "../../components/figures";
import { leaveFocus } from "../../labeling/ClassPicker";
import type { Desk } from "../../labeling/desk";
import { shortened } from "../../wording/format";

const SHOWN_ANSWERS = 50;
const SHOWN_CHARACTERS = 70;

export function Trail({ desk }: { desk: Desk }) {
  const answers = desk.trail.value.slice(0, SHOWN_ANSWERS);
  return (
    <Card title="Earlier answers">
      {answers.length === 0 && <p class="soft">They appear here. Choose one to change it.</p>}
      <ul class="rows">
        {answers.map((answered) => (
          <li key={answered.question.id}>
            <button
              type="button"
              aria-current={answered === desk.revisited.value}
              onMouseDown={leaveFocus}
              onClick={() => {
                desk.revisit(answered.question.id);
                scrollTo(0, 0);
              }}
            >
              <span dir="auto">{shortened(answered.question.text, SHOWN_CHARACTERS)}</span>
              {answered.label ? <Tags label={answered.label} /> : <span class="soft">Skipped</span>}
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
