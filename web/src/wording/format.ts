import type { Label, Pool } from "../api/types";

export const count = (number: number) => number.toLocaleString("en");

export const counted = (number: number, noun: string, plural = `${noun}s`) =>
  `${count(number)} ${number === 1 ? noun : plural}`;

export function percent(fraction: number | null | undefined, digits = 0): string {
  return fraction?.toLocaleString("en", { style: "percent", maximumFractionDigits: digits }) ?? "–";
}

/** A goal is shown as it was typed, so that 99.9% never reads as 100%. */
export const exactPercent = (fraction: number) => percent(fraction, 6);

export const moment = (time: string) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** An estimate is rough, so it has no seconds. */
export function timeLeft(seconds: number): string {
  if (seconds < 60) return "Less than a minute left";
  const minutes = Math.round(seconds / 60);
  return `About ${minutes < 90 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour")} left`;
}

export const poolName = (pool: Pool) => pool.name ?? `Unnamed pool ${pool.id.slice(-6)}`;

export const classesOf = (label: Label | null | undefined): string[] => [label ?? []].flat();

export const labelText = (label: Label) => classesOf(label).join(", ") || "None applies";

export function shortened(text: string, length: number): string {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const quoted = (value: unknown, length = 60) => `“${shortened(String(value), length)}”`;

export function listed(values: string[], most = 12): string {
  const rest = values.length > most ? ` and ${values.length - most} more` : "";
  return (
    values
      .slice(0, most)
      .map((value) => quoted(value))
      .join(", ") + rest
  );
}
