// Where the texts on a labeling desk come from: the loop, or the search in a pool that has a class to find.

import { isRefusal } from "../api/client";
import { getHistory, getItems } from "../api/items";
import { finish, startSelection } from "../api/jobs";
import { releaseBatches } from "../api/pools";
import type { Item, Schemas } from "../api/types";
import { answerBy } from "../items/answers";
import { refreshPool } from "../state/pool";
import { haltOf } from "./halts";
import type { Answered, Batch, Question, Supply } from "./questions";
import { THIS_TAB } from "./thisTab";
import { inTurn } from "./turns";

const LOOP_BATCH_SIZE = 20;
// When finding, each answer changes what is likeliest, so batches are small.
const SEARCH_BATCH_SIZE = 10;
const EARLIER_ANSWERS = 20;

const NOTHING_TO_FIND: Batch = { ids: [], questions: [], halt: "found" };

const asQuestion = ({ id, text, version }: Item): Question => ({ id, text, version });

export class PoolSupply implements Supply {
  /** The class to find, if the pool has one. */
  target: string | null = null;
  /** The person has chosen to go on with a search that has met its goal. */
  readsOn = false;

  constructor(
    private readonly poolId: string,
    private readonly annotator: string,
  ) {}

  private get holder() {
    return { annotator: this.annotator, desk: THIS_TAB };
  }

  /** The service gives a desk's open batch back first, so the request is larger by that much. */
  private request(inHandCount: number): Schemas["SelectionOptions"] {
    return this.target === null
      ? { ...this.holder, purpose: "finish", size: LOOP_BATCH_SIZE + inHandCount }
      : { ...this.holder, purpose: "find", size: SEARCH_BATCH_SIZE + inHandCount, target: this.target };
  }

  async nextBatch(inHand: ReadonlySet<string>): Promise<Batch> {
    try {
      const request = this.request(inHand.size);
      const { result } = await inTurn(() => startSelection(this.poolId, request).then(finish<"selection">));
      refreshPool(this.poolId).catch(() => {}); // A batch moves the loop on, and the header must not lag behind.
      if (result.recall?.reached && !this.readsOn) {
        this.giveBack();
        return NOTHING_TO_FIND;
      }
      const newIds = result.ids.filter((id) => !inHand.has(id));
      const items = await getItems(this.poolId, newIds);
      const questions = items.map((item) => {
        const pick = result.items.find(({ id }) => id === item.id);
        return { ...asQuestion(item), guess: pick?.predicted_label, confidence: pick?.confidence };
      });
      return { ids: result.ids, questions, halt: haltOf(result) };
    } catch (error) {
      if (isRefusal(error, "pool_used_up") && this.target !== null) return NOTHING_TO_FIND;
      throw error;
    }
  }

  /** A final label is left out, because it was given under Browse or Review, and is changed there. */
  async earlierAnswers(): Promise<Answered[]> {
    const { rows: changes } = await getHistory(this.poolId, { annotator: this.annotator, limit: EARLIER_ANSWERS });
    const items = await getItems(this.poolId, [...new Set(changes.map(({ id }) => id))]);
    return items.flatMap((item): Answered[] => {
      const own = answerBy(item, this.annotator);
      const isSkipped = changes.find(({ id }) => id === item.id)?.action === "skip";
      if (own) return own.final ? [] : [{ question: asQuestion(item), label: own.label }];
      return isSkipped ? [{ question: asQuestion(item), label: null }] : [];
    });
  }

  async reread(id: string): Promise<Question | undefined> {
    const [item] = await getItems(this.poolId, [id]);
    return item && asQuestion(item);
  }

  /** A hold ends by itself within an hour, so a failure to end it sooner is no reason to stop. */
  giveBack(): void {
    inTurn(() => releaseBatches(this.poolId, this.holder)).catch(() => {});
  }
}
