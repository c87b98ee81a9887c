import { Card } from "../../components/figures";
import { progress } from "../../state/progress";
import { workLeft } from "../../wording/standing";

export function WorkLeft() {
  const left = progress.value && workLeft(progress.value);
  if (!left) return null;
  return (
    <Card title={left.headline}>
      {left.shareDone !== null && <progress aria-label="Share of the answers that are in" value={left.shareDone} />}
      <small>{left.remark}</small>
    </Card>
  );
}
