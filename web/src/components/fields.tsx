// Form controls. Each has a visible label, and may have a hint below it.

import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId } from "preact/hooks";
import type { Bound } from "../state/useForm";

interface Labeled {
  label: string;
  hint?: string | undefined;
}

interface FieldProps extends Labeled {
  children: (ids: { id: string; "aria-describedby": string | undefined }) => ComponentChildren;
}

function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type InputProps = Pick<InputHTMLAttributes, "required" | "placeholder" | "pattern" | "min" | "max" | "step" | "title">;
type TextProps = Labeled & Bound<string> & InputProps & { type?: "text" | "number" | "search" | "password" };

export function TextField({ label, hint, onChange, type = "text", ...input }: TextProps) {
  const attributes = { ...input, type: type as "text", autocomplete: "off" };
  return (
    <Field label={label} hint={hint}>
      {(ids) => <input {...ids} {...attributes} onInput={(event) => onChange(event.currentTarget.value)} />}
    </Field>
  );
}

/** It must hold more than spaces. */
export const NameField = (props: Labeled & Bound<string>) => <TextField required pattern=".*\S.*" {...props} />;

export function TextArea({ label, hint, onChange, ...area }: Labeled & Bound<string> & { rows?: number }) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <textarea dir="auto" rows={4} {...ids} {...area} onInput={(event) => onChange(event.currentTarget.value)} />
      )}
    </Field>
  );
}

export type Choices<Value extends string = string> = readonly (readonly [value: Value, words: string])[];

export const asChoices = (names: readonly string[]): Choices => names.map((name) => [name, name]);

type MenuProps<Value extends string> = Labeled & Bound<Value> & { choices: Choices<NoInfer<Value>> };

export function Menu<Value extends string>({ label, hint, value, onChange, choices }: MenuProps<Value>) {
  // What was chosen stays in view when the choices change, because it is still what is sent.
  const shown = choices.some(([choice]) => choice === value) ? choices : [...choices, [value, value] as const];
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <select {...ids} value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
          {shown.map(([choice, words]) => (
            <option key={choice} value={choice}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Tick({ label, value, onChange }: { label: string } & Bound<boolean>) {
  return (
    <label class="tick">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

export const toggled = (names: string[], name: string) =>
  names.includes(name) ? names.filter((other) => other !== name) : [...names, name];

export function Ticks({ label, value, onChange, choices }: Labeled & Bound<string[]> & { choices: Choices }) {
  return (
    <fieldset>
      <legend>{label}</legend>
      {choices.map(([name, words]) => (
        <Tick key={name} label={words} value={value.includes(name)} onChange={() => onChange(toggled(value, name))} />
      ))}
    </fieldset>
  );
}
