import { useState } from "preact/hooks";
import { useUnsavedWork } from "../../state/unsavedWork";
import type { Bound } from "../../state/useForm";

interface Edit {
  typed: string;
  /** What was stored when the typing began. */
  seen: string;
}

/** A form over texts that a colleague may change meanwhile. It knows which of its edits would overwrite such a change. */
export function useSharedTexts<Name extends string>(stored: Record<Name, string>) {
  const [edits, setEdits] = useState<Partial<Record<Name, Edit>>>({});
  const changes = (Object.entries(edits) as [Name, Edit | undefined][]).flatMap(([name, edit]) =>
    edit && edit.typed !== stored[name] ? [{ name, ...edit }] : [],
  );
  useUnsavedWork(changes.length > 0);

  const set = (name: Name, edit?: Edit) => setEdits((earlier) => ({ ...earlier, [name]: edit }));

  function bind(name: Name): Bound<string> {
    const edit = changes.find((change) => change.name === name);
    return {
      value: edit?.typed ?? stored[name],
      onChange: (typed) => set(name, { typed, seen: edit?.seen ?? stored[name] }),
    };
  }

  const conflicts = changes
    .filter(({ name, seen }) => seen !== stored[name])
    .map(({ name, typed }) => ({
      name,
      theirs: stored[name],
      takeTheirs: () => set(name),
      keepMine: () => set(name, { typed, seen: stored[name] }),
    }));

  return { bind, changes, conflicts, clear: () => setEdits({}) };
}

export type Conflict = ReturnType<typeof useSharedTexts<string>>["conflicts"][number];
