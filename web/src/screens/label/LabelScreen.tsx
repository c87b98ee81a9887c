import { useEffect, useMemo, useState } from "preact/hooks";
import type { Pool } from "../../api/types";
import { Menu } from "../../components/fields";
import { NameCard } from "../../components/NameForm";
import { Desk } from "../../labeling/desk";
import { annotator } from "../../state/person";
import { linkTo } from "../../state/route";
import { DeskAdvice } from "./DeskAdvice";
import { DeskCard } from "./DeskCard";
import { Trail } from "./Trail";
import { type Task, taskOf } from "./tasks";

const OVERLAPS = [
  ["0", "None"],
  ["0.1", "One in ten"],
  ["0.25", "One in four"],
  ["1", "As many as there are"],
] as const;

export function LabelScreen({ pool, details }: { pool: Pool; details: string[] }) {
  const name = annotator.value;
  if (!name) return <NameCard title="Who is labeling?" />;
  return <Workplace key={name} pool={pool} name={name} task={taskOf(pool, details)} />;
}

function Workplace({ pool, name, task }: { pool: Pool; name: string; task: Task }) {
  const overlapKey = `overlap ${pool.id}`;
  const [overlap, setOverlap] = useState(localStorage.getItem(overlapKey) ?? "0");
  useEffect(() => localStorage.setItem(overlapKey, overlap), [overlap]);
  const source = task.source(name, Number(overlap));
  const desk = useMemo(() => new Desk(pool.id, name, source), []);
  useEffect(() => desk.open(), []);
  useEffect(() => desk.takeFrom(source), [overlap, pool.target]);

  return (
    <div class="workplace">
      <details class="card guidelines" open={Boolean(pool.guidelines)}>
        <summary>Guidelines</summary>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long guidelines scroll */}
        <p dir="auto" tabIndex={0}>
          {pool.guidelines || <a href={linkTo(pool.id, "settings")}>Write some under Settings.</a>}
        </p>
      </details>
      <div class="desk stack">
        <DeskCard pool={pool} desk={desk} task={task} />
        {desk.lastResult.value && <DeskAdvice pool={pool} result={desk.lastResult.value} />}
      </div>
      <div class="trail stack">
        <Trail desk={desk} />
        {task.takesOverlap && (
          <Menu
            label="Second opinions"
            hint="Texts that someone else has labeled, in your next batches. They measure agreement."
            value={overlap}
            onChange={setOverlap}
            choices={OVERLAPS}
          />
        )}
      </div>
    </div>
  );
}
