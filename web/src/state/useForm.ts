import { useState } from "preact/hooks";

export interface Bound<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

export interface Form<Values> {
  values: Values;
  /** The props that tie a control to one of the values. */
  bind: <Name extends keyof Values>(name: Name) => Bound<Values[Name]>;
}

/** A form over values that others change too. It shows the stored ones until they are edited, and keeps only the edits. */
export function useDraft<Values extends object>(stored: Values) {
  const [edits, setEdits] = useState<Partial<Values>>({});
  const values: Values = { ...stored, ...edits };
  const bind: Form<Values>["bind"] = (name) => ({
    value: values[name],
    onChange: (value) => setEdits((earlier) => ({ ...earlier, [name]: value })),
  });
  return { values, edits, bind, clear: () => setEdits({}) };
}

export function useForm<Values extends object>(initial: Values): Form<Values> {
  const [atFirstRender] = useState(initial);
  return useDraft(atFirstRender);
}
