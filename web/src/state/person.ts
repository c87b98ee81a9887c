import { computed } from "@preact/signals";
import { releaseBatches as release } from "../api/pools";
import { myName, takeName } from "./me";

export const annotator = computed(myName);
export const releaseBatches = (poolId: string) => release(poolId, { annotator: myName() });
export const changeName = async (name: string) => takeName(name);
