import { useLayoutEffect } from "preact/hooks";
import { apiKey, isLockedOut } from "../api/client";
import { Loading, LoadStatus } from "../components/notices";
import { Toasts } from "../components/Toasts";
import { isChangingPerson } from "../state/joining";
import { findOutWhoIAm } from "../state/me";
import { redirectTo, route } from "../state/route";
import { useLoad } from "../state/useLoad";
import { Home } from "./home/Home";
import { KeyForm } from "./KeyForm";
import { Masthead } from "./Masthead";
import { PoolScreen } from "./PoolScreen";

export function App() {
  return (
    <>
      <Masthead />
      <main class="stack">
        <Door />
      </main>
      <Toasts />
    </>
  );
}

function Door() {
  if (isChangingPerson.value) return <Loading />;
  return isLockedOut.value ? <KeyForm /> : <Screen key={apiKey.value} />;
}

function Screen() {
  const me = useLoad(findOutWhoIAm, []);
  const { poolId } = route.value;
  // A member has one pool, and no list of them.
  const ownPoolId = me.value?.pool_id;
  const isAstray = ownPoolId && poolId !== ownPoolId;
  useLayoutEffect(() => {
    if (isAstray) redirectTo(ownPoolId);
  }, [isAstray]);

  if (!me.value || isAstray) return <LoadStatus of={me} />;
  return poolId ? <PoolScreen key={poolId} poolId={poolId} /> : <Home />;
}
