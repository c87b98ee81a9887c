import { useState } from "preact/hooks";
import { downloadPool } from "../../api/downloads";
import { deletePool } from "../../api/pools";
import type { Pool } from "../../api/types";
import { Button } from "../../components/actions";
import { Confirm } from "../../components/Dialog";
import { Download, TABLE_FORMATS } from "../../components/Download";
import { Card } from "../../components/figures";
import { goTo } from "../../state/route";
import { counted, moment, poolName } from "../../wording/format";
import { About } from "./About";
import { AddTexts } from "./AddTexts";
import { Classes } from "./Classes";
import { Topics } from "./Topics";

export function Settings({ pool, details }: { pool: Pool; details: string[] }) {
  if (details[0] === "topics") return <Topics pool={pool} />;
  return (
    <>
      <AddTexts pool={pool} />
      <Classes pool={pool} />
      <About pool={pool} />
      <Card title="Keep a copy">
        <p class="soft">
          The file has every text, answer and class, and can be uploaded as a new pool. It leaves out the model’s
          labels, which are under Progress.
        </p>
        <Download label="Download pool" formats={TABLE_FORMATS} download={(file) => downloadPool(pool.id, file)} />
      </Card>
      <Deletion pool={pool} />
    </>
  );
}

function Deletion({ pool }: { pool: Pool }) {
  const [isAsking, setAsking] = useState(false);
  const remove = () => deletePool(pool.id).then(() => goTo("", ""));
  return (
    <Card title="Delete">
      <Button action={() => setAsking(true)}>Delete this pool…</Button>
      {isAsking && (
        <Confirm title={`Delete “${poolName(pool)}”?`} action={remove} onClose={() => setAsking(false)}>
          This pool from {moment(pool.created_at)} has {counted(pool.counts.items, "text")} and{" "}
          {counted(pool.counts.labeled, "label")}. They are erased for everyone, and cannot be brought back.
        </Confirm>
      )}
    </Card>
  );
}
