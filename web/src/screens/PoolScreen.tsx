import type { FunctionComponent } from "preact";
import type { Pool } from "../api/types";
import { Failure, Loading } from "../components/notices";
import { type Ability, can } from "../state/me";
import { progress } from "../state/progress";
import { linkTo, route } from "../state/route";
import { useFollowedPool } from "../state/useFollowedPool";
import { poolName } from "../wording/format";
import { standing } from "../wording/standing";
import { Browse } from "./browse/Browse";
import { Cut } from "./cut/Cut";
import { LabelScreen } from "./label/LabelScreen";
import { Progress } from "./progress/Progress";
import { Review } from "./review/Review";
import { Settings } from "./settings/Settings";
import { Team } from "./team/Team";

interface Tab {
  path: string;
  title: string;
  needs: Ability;
  Screen: FunctionComponent<{ pool: Pool; details: string[] }>;
}

const TABS: [Tab, ...Tab[]] = [
  { path: "label", title: "Label", needs: "label", Screen: LabelScreen },
  { path: "progress", title: "Progress", needs: "label", Screen: Progress },
  { path: "browse", title: "Browse", needs: "review", Screen: Browse },
  { path: "review", title: "Review", needs: "review", Screen: Review },
  { path: "team", title: "Team", needs: "lead", Screen: Team },
  { path: "cut", title: "Cut", needs: "lead", Screen: Cut },
  { path: "settings", title: "Settings", needs: "lead", Screen: Settings },
];

export function PoolScreen({ poolId }: { poolId: string }) {
  const { tab: path, details } = route.value;
  const tabs = TABS.filter(({ needs }) => can(needs));
  const tab = tabs.find((each) => each.path === path) ?? TABS[0];
  const { pool, error, look } = useFollowedPool(poolId, tab.path);

  if (!pool) {
    return (
      <>
        {error ? <Failure error={error} retry={look} /> : <Loading />}
        {can("lead") && <a href="#/">All pools</a>}
      </>
    );
  }
  return (
    <>
      <div class="pool-head">
        <h1 dir="auto">{poolName(pool)}</h1>
        <span class="soft standing">
          {error ? "Out of touch with the service" : progress.value && standing(progress.value)}
        </span>
      </div>
      <nav class="tabs" aria-label="This pool">
        {tabs.map((each) => (
          <a key={each.path} href={linkTo(poolId, each.path)} aria-current={each === tab ? "page" : undefined}>
            {each.title}
          </a>
        ))}
      </nav>
      <tab.Screen key={details.join()} pool={pool} details={details} />
    </>
  );
}
