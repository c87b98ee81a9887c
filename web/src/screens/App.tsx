import { useState } from "preact/hooks";
import { apiKey, isLockedOut } from "../api/client";
import { Dialog } from "../components/Dialog";
import { NameForm } from "../components/NameForm";
import { LoadStatus } from "../components/notices";
import { Toasts } from "../components/Toasts";
import { findOutWhoIAm } from "../state/me";
import { annotator } from "../state/person";
import { route } from "../state/route";
import { useLoad } from "../state/useLoad";
import { Home } from "./home/Home";
import { KeyForm } from "./KeyForm";
import { PoolScreen } from "./PoolScreen";

export function App() {
  const [isRenaming, setRenaming] = useState(false);

  return (
    <>
      <header class="masthead">
        <a class="brand" href="#/">
          <img src="web/icon.svg" alt="" width={24} height={24} />
          Entropick
        </a>
        {annotator.value && (
          <button type="button" class="quiet" title="Change your name" onClick={() => setRenaming(true)}>
            {annotator.value}
          </button>
        )}
        <a href="docs">API reference</a>
      </header>
      <main class="stack">{isLockedOut.value ? <KeyForm /> : <Screen />}</main>
      {isRenaming && (
        <Dialog title="Who is labeling?" onClose={() => setRenaming(false)}>
          <NameForm onDone={() => setRenaming(false)} />
        </Dialog>
      )}
      <Toasts />
    </>
  );
}

function Screen() {
  const asking = useLoad(findOutWhoIAm, [apiKey.value]);
  const { poolId } = route.value;
  if (!asking.value) return <LoadStatus of={asking} />;
  return poolId ? <PoolScreen key={poolId} poolId={poolId} /> : <Home />;
}
