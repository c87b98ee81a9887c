import { useState } from "preact/hooks";
import { apiKey, enterKey, isSendableKey } from "../api/client";
import { ActionForm } from "../components/actions";
import { TextField } from "../components/fields";

export function KeyForm() {
  const [typed, setTyped] = useState("");
  const key = typed.trim();
  const hasOddCharacter = key !== "" && !isSendableKey(key);
  const refusal = apiKey.value && !key ? "That key was refused." : null;
  const trouble = hasOddCharacter ? "No key holds a character such as a curly quote or an accent." : refusal;

  return (
    <section class="card stack narrow">
      <h1>This service asks for a key</h1>
      <ActionForm submitLabel="Continue" isBlocked={hasOddCharacter} action={() => enterKey(key)}>
        <TextField label="API key" type="password" required value={typed} onChange={setTyped} />
        {trouble && (
          <p class="notice error" role="alert">
            {trouble}
          </p>
        )}
      </ActionForm>
    </section>
  );
}
