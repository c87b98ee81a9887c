import type { ComponentChildren } from "preact";
import type { Label } from "../api/types";
import { classesOf } from "../wording/format";

export function Card({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card stack" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Figures({ of }: { of: Record<string, string> }) {
  return (
    <dl class="figures">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A long name breaks after an underscore, and not in the middle of a word. */
export function ClassName({ name }: { name: string }) {
  return <bdi>{name.split(/(?<=_)/).flatMap((part) => [part, <wbr key={part} />])}</bdi>;
}

export function Tags({ label }: { label: Label }) {
  const names = classesOf(label);
  return (
    <span class="tags">
      {(names.length > 0 ? names : ["None applies"]).map((name) => (
        <span key={name} class="tag">
          <ClassName name={name} />
        </span>
      ))}
    </span>
  );
}

/** A text in full. A long one scrolls, which the keyboard can only do if it takes the focus. */
export function FullText({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <blockquote class="full-text" dir="auto" tabIndex={0}>
      {text}
    </blockquote>
  );
}
