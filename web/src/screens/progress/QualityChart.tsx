import type { Schemas } from "../../api/types";
import { count, percent } from "../../wording/format";

const HEIGHT = 200;
const LEVELS = [0, 0.25, 0.5, 0.75, 1];

interface Point {
  x: string;
  y: number;
  isBiased: boolean | null;
}

/** Positions across are percentages, so the chart takes any width and its text keeps its size. */
export function QualityChart({ rounds, accuracyName }: { rounds: Schemas["Round"][]; accuracyName: string }) {
  const lastAtEachSize = [...new Map(rounds.map((round) => [round.labels, round])).values()];
  const shown = lastAtEachSize.toSorted((one, other) => one.labels - other.labels);
  const mostLabels = shown.at(-1)?.labels || 1;
  const xOf = (labels: number) => percent(labels / mostLabels, 2);
  const yOf = (quality: number) => HEIGHT * (1 - quality);
  const pointsOf = (measure: "estimated_accuracy" | "estimated_macro_f1") =>
    shown.map((round) => ({ x: xOf(round.labels), y: yOf(round[measure] ?? 0), isBiased: round.estimate_biased }));
  const isMixed = new Set(shown.map((round) => round.estimate_biased)).size > 1;

  return (
    <figure class="chart">
      <svg role="img" aria-label="Quality against labels" width="100%" height={HEIGHT + 24}>
        {LEVELS.map((level) => (
          <g key={level}>
            <line class="grid" x1="0" x2="100%" y1={yOf(level)} y2={yOf(level)} />
            <text x={-8} y={yOf(level) + 4} text-anchor="end">
              {percent(level)}
            </text>
          </g>
        ))}
        {[0, Math.round(mostLabels / 2), mostLabels].map((labels, index) => (
          <text key={index} x={xOf(labels)} y={HEIGHT + 20} text-anchor={["start", "middle", "end"][index]}>
            {count(labels)} {index === 2 && "labels"}
          </text>
        ))}
        <Curve name="second" points={pointsOf("estimated_macro_f1")} />
        <Curve name="first" points={pointsOf("estimated_accuracy")} />
      </svg>
      <figcaption class="row">
        <span class="legend first">{accuracyName}</span>
        <span class="legend second">Macro-F1, in which every class counts the same</span>
        {isMixed && <small>Hollow points were measured on picked texts, which are often harder than the checks.</small>}
      </figcaption>
    </figure>
  );
}

function Curve({ name, points }: { name: string; points: Point[] }) {
  return (
    <g class={`curve ${name}`}>
      {points.map(({ x, y, isBiased }, index) => {
        const from = points[index - 1] ?? { x, y };
        return [
          <line key={`to ${x}`} x1={from.x} y1={from.y} x2={x} y2={y} />,
          <circle key={x} class={isBiased ? "hollow" : undefined} cx={x} cy={y} r={4} />,
        ];
      })}
    </g>
  );
}
