import { useState } from "preact/hooks";
import { apiKey, enterKey, isMembersKey, isSendableKey } from "../api/client";
import { ActionForm, Button } from "../components/actions";
import { TextField } from "../components/fields";

export const KeyForm = () => (isMembersKey(apiKey.value) ? <EndedLink /> : <OperatorsKey />);

function EndedLink() {
  return (
    <section class="card stack narrow">
      <h1>This link does not work</h1>
      <p>It was ended, or a part of it is missing. Ask your lead for a new one, and open it in this tab.</p>
      <Button look="quiet" action={() => enterKey(null)}>
        Go on without it
      </Button>
    </section>
  );
}

function OperatorsKey() {
  const [typed, setTyped] = useState("");
  const key = typed.trim();
  const hasOddCharacter = key !== "" && !isSendableKey(key);
  const refusal = apiKey.value && !key ? "That key was refused." : null;
  const trouble = hasOddCharacter ? "No key holds a character such as a curly quote or an accent." : refusal;

  return (
    <section class="card stack narrow">
      <h1>This service asks for a key</h1>
      <ActionForm submitLabel="Continue" isBlocked={hasOddCharacter} action={() => enterKey(key)}>
        <TextField
          label="API key"
          hint="Whoever runs this service has it."
          type="password"
          required
          value={typed}
          onChange={setTyped}
        />
        {trouble && (
          <p class="notice error" role="alert">
            {trouble}
          </p>
        )}
      </ActionForm>
      <p class="soft">
        If you were invited to label, you need no key. Open the link that you were sent, in each new tab too.
      </p>
    </section>
  );
}
