import { Card } from "../../components/figures";
import { DropZone } from "../../files/DropZone";
import { NewPool } from "./NewPool";
import { PoolList } from "./PoolList";

export function Home() {
  return (
    <>
      <h1>Label the texts that matter</h1>
      <Card title="Start a pool">
        <DropZone>{(chosen) => <NewPool chosen={chosen} />}</DropZone>
      </Card>
      <PoolList />
    </>
  );
}
