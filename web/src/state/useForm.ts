import { useState } from "preact/hooks";

export interface Bound<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

export interface Form<Values> {
  values: Values;
  /** The props that tie a control to one of the values. */
  bind: <Name extends keyof Values>(name: Name) => Bound<Values[Name]>;
  change: (changes: Partial<Values>) => void;
}

export function useForm<Values extends object>(initial: Values): Form<Values> {
  const [values, setValues] = useState(initial);
  return {
    values,
    bind: (name) => ({ value: values[name], onChange: (value) => setValues((now) => ({ ...now, [name]: value })) }),
    change: (changes) => setValues((now) => ({ ...now, ...changes })),
  };
}
