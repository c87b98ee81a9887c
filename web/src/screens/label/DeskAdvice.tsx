import type { Pool, SelectionResult } from "../../api/types";
import { Warnings } from "../../components/notices";
import { linkTo } from "../../state/route";
import { counted, percent } from "../../wording/format";

// These are about a request that the person did not write, or pass with the first labels.
const NOT_FOR_LABELERS = ["cold_start", "fewer_than_requested"];

export function DeskAdvice({ pool, result }: { pool: Pool; result: SelectionResult }) {
  const { progress, recall, stopping, warnings } = result;
  return (
    <>
      {progress && <p class="soft">{progress.detail}</p>}
      {recall?.reached && result.target === pool.target && (
        <p class="notice good" role="status">
          You can stop. {counted(recall.found, "text was", "texts were")} found, which is at least{" "}
          {percent(recall.target)} of all. <a href={linkTo(pool.id, "progress")}>See what was found.</a>
        </p>
      )}
      {!recall && stopping?.advice === "consider_stopping" && (
        <p class="notice good" role="status">
          More labels hardly change the model now. <a href={linkTo(pool.id, "finish")}>Let it label the rest.</a>
        </p>
      )}
      <Warnings of={warnings} except={NOT_FOR_LABELERS} />
    </>
  );
}
