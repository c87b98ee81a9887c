import { useState } from "preact/hooks";
import { Card } from "../../components/figures";
import { DropZone } from "../../files/DropZone";
import type { ChosenFile } from "../../files/useUploadForm";
import { NewPool } from "./NewPool";
import { PoolList } from "./PoolList";

export function Home() {
  const [chosen, setChosen] = useState<ChosenFile | null>(null);
  return (
    <>
      <h1>Label the texts that matter</h1>
      <Card title="Start a pool">
        <DropZone chosen={chosen} onChoose={setChosen} />
        {chosen && <NewPool key={chosen.file.name} chosen={chosen} />}
      </Card>
      <PoolList />
    </>
  );
}
