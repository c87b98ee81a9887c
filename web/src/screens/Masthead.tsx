import { useState } from "preact/hooks";
import { isLockedOut } from "../api/client";
import { ActionForm, Button } from "../components/actions";
import { Dialog } from "../components/Dialog";
import { NameField } from "../components/fields";
import { becomeHolderOf } from "../state/joining";
import { can, me, myName, takeName } from "../state/me";
import { mayLeave } from "../state/unsavedWork";

export function Masthead() {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  const isKnown = me.value !== null && !isLockedOut.value;

  return (
    <header class="masthead">
      <a class="brand" href="#/">
        <img src="web/icon.svg" alt="" width={24} height={24} />
        Entropick
      </a>
      {isKnown && (
        <button type="button" class="quiet" title="Who is at this tab" onClick={() => setOpen(true)}>
          <bdi>{myName()}</bdi>
        </button>
      )}
      {can("lead") && <a href="docs">API reference</a>}
      {isOpen && (
        <Dialog title="Who is at this tab" onClose={close}>
          {can("lead") ? <NameForm onDone={close} /> : <Membership onDone={close} />}
        </Dialog>
      )}
    </header>
  );
}

function NameForm({ onDone }: { onDone: () => void }) {
  const [name, setName] = useState(myName());

  function save() {
    if (!mayLeave()) return;
    takeName(name.trim());
    onDone();
  }

  return (
    <ActionForm submitLabel="Continue" action={save}>
      <NameField
        label="Your name"
        hint={`Another name counts as another person, and the answers so far stay under “${myName()}”.`}
        value={name}
        onChange={setName}
      />
    </ActionForm>
  );
}

function Membership({ onDone }: { onDone: () => void }) {
  function leave() {
    if (!mayLeave()) return;
    onDone();
    return becomeHolderOf(null);
  }

  return (
    <>
      <p>
        Your answers are saved under “{myName()}”. To come back after you sign out or close this tab, open your link
        again.
      </p>
      <Button action={leave}>Sign out</Button>
    </>
  );
}
