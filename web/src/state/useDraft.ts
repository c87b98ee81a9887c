import { useState } from "preact/hooks";
import type { Bound } from "./useForm";

/** A form over values that others change too. It shows the stored ones until they are edited, and keeps only the edits. */
export function useDraft<Name extends string>(stored: Record<Name, string>) {
  const [edits, setEdits] = useState<Record<string, string>>({});
  const values = { ...stored, ...edits };
  const bind = (name: Name): Bound<string> => ({
    value: values[name],
    onChange: (value) => setEdits((earlier) => ({ ...earlier, [name]: value })),
  });
  return { values, edits, bind, clear: () => setEdits({}) };
}
