import { isRefusal } from "../../api/client";
import type { Pool, Schemas } from "../../api/types";
import { Button } from "../../components/actions";
import { FullText } from "../../components/figures";
import { changePool, refreshPool } from "../../state/pool";
import type { Conflict } from "./useSharedTexts";

/** If a colleague was first, their change is fetched, so that `Conflicts` shows it. Tells whether it was saved. */
export async function saveUnlessStale(pool: Pool, changes: Schemas["PoolChanges"]): Promise<boolean> {
  try {
    await changePool(pool.id, changes);
    return true;
  } catch (error) {
    if (!isRefusal(error, "stale")) throw error;
    await refreshPool(pool.id);
    return false;
  }
}

export function Conflicts({ of }: { of: Conflict[] }) {
  return of.map(({ name, theirs, takeTheirs, keepMine }) => (
    <div key={name} class="notice stack" role="alert">
      <p>Someone changed the {name} while you were typing, and yours is not saved. Theirs:</p>
      <FullText text={theirs || "(none)"} />
      <div class="row">
        <Button action={takeTheirs}>Take theirs</Button>
        <Button action={keepMine}>Go on with mine</Button>
      </div>
    </div>
  ));
}
