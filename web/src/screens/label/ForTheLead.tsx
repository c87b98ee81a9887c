import type { Pool } from "../../api/types";
import { progress } from "../../state/progress";
import { linkTo } from "../../state/route";
import { counted } from "../../wording/format";

/** A pool opens on Label, so what the lead should know is said here too. It stands below the classes, which must not move. */
export function ForTheLead({ pool }: { pool: Pool }) {
  const hasNewTopic = progress.value?.warnings.some(({ code }) => code === "new_topic");
  const addedCount = progress.value?.texts_added ?? 0;

  if (pool.classes.length === 0 && pool.counts.items > 0) {
    return (
      <p class="notice">
        Not sure which classes you need? <a href={linkTo(pool.id, "settings", "topics")}>Start from the topics.</a>
      </p>
    );
  }
  if (!hasNewTopic && addedCount === 0) return null;
  return (
    <p class="notice" role="status">
      {addedCount > 0 && `${counted(addedCount, "text has", "texts have")} been added since the pool was done. `}
      {hasNewTopic && "Some added texts are about something new, and may need a class of their own. "}
      <a href={linkTo(pool.id, "progress")}>See what that means.</a>
    </p>
  );
}
