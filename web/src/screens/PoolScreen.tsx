import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { isRefusal } from "../api/client";
import type { Pool } from "../api/types";
import { LoadStatus } from "../components/notices";
import { openPool, refreshPool } from "../state/pool";
import { linkTo, route } from "../state/route";
import { useLoad } from "../state/useLoad";
import { labeledSoFar, poolName } from "../wording/format";
import { Browse } from "./browse/Browse";
import { Evaluate } from "./evaluate/Evaluate";
import { Finish } from "./finish/Finish";
import { LabelScreen } from "./label/LabelScreen";
import { Progress } from "./progress/Progress";
import { Review } from "./review/Review";
import { Select } from "./select/Select";
import { Settings } from "./settings/Settings";

const REFRESH_MS = 10_000;

interface Tab {
  path: string;
  title: string;
  Screen: FunctionComponent<{ pool: Pool; details: string[] }>;
}

const TABS: [Tab, ...Tab[]] = [
  { path: "label", title: "Label", Screen: LabelScreen },
  { path: "browse", title: "Browse", Screen: Browse },
  { path: "review", title: "Review", Screen: Review },
  { path: "progress", title: "Progress", Screen: Progress },
  { path: "finish", title: "Finish", Screen: Finish },
  { path: "select", title: "Select", Screen: Select },
  { path: "evaluate", title: "Evaluate", Screen: Evaluate },
  { path: "settings", title: "Settings", Screen: Settings },
];

export function PoolScreen({ poolId }: { poolId: string }) {
  const { tab: path, details } = route.value;
  const tab = TABS.find((each) => each.path === path) ?? TABS[0];
  const loading = useLoad(() => refreshPool(poolId), [poolId, path]);
  const pool = openPool.value;

  useEffect(() => {
    const timer = setInterval(() => document.hidden || loading.reload(), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);

  if (!pool || isRefusal(loading.error, "pool_not_found")) {
    return (
      <>
        <LoadStatus of={loading} />
        <a href="#/">All pools</a>
      </>
    );
  }
  return (
    <>
      <div class="row spread">
        <h1 dir="auto">{poolName(pool)}</h1>
        <span class="soft">{labeledSoFar(pool)}</span>
      </div>
      <nav class="tabs" aria-label="This pool">
        {TABS.map((each) => (
          <a key={each.path} href={linkTo(poolId, each.path)} aria-current={each === tab ? "page" : undefined}>
            {each.title}
          </a>
        ))}
      </nav>
      <tab.Screen key={details.join()} pool={pool} details={details} />
    </>
  );
}
