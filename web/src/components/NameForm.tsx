import { useState } from "preact/hooks";
import { annotator, changeName } from "../state/person";
import { ActionForm } from "./actions";
import { TextField } from "./fields";

export function NameForm({ onDone }: { onDone?: () => void }) {
  const [name, setName] = useState(annotator.value ?? "");
  return (
    <ActionForm submitLabel="Continue" action={() => changeName(name.trim()).then(onDone)}>
      <TextField
        label="Your name"
        hint="Your labels are saved under it, and your batch waits for you in any browser."
        required
        pattern=".*\S.*"
        value={name}
        onChange={setName}
      />
    </ActionForm>
  );
}
