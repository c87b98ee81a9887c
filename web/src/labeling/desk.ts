// One person's run through a pool: what is next, what they answered, and which text they are looking at.

import { batch, computed, signal } from "@preact/signals";
import { isRefusal, isStale } from "../api/client";
import type { Label } from "../api/types";
import { allSaved, lastRefused, postAnswer, unsaved } from "../state/outbox";
import { type Answered, type Halt, isEnd, type Question, type Supply } from "./questions";

/** With this many texts left, the next batch is asked for. */
const REFILL_AT = 8;

export class Desk {
  readonly queue = signal<Question[]>([]);
  /** The newest answer comes first. */
  readonly trail = signal<Answered[]>([]);
  readonly answeredCount = signal(0);
  /** Why the queue is empty. Null while it is not, or while nobody knows. */
  readonly halt = signal<Halt | null>(null);
  readonly error = signal<unknown>(null);

  private readonly revisitedId = signal<string | null>(null);
  readonly revisited = computed(() => this.trail.value.find(({ question }) => question.id === this.revisitedId.value));
  readonly shown = computed(() => this.revisited.value?.question ?? this.queue.value[0]);

  private isFetching = false;
  private isOutdated = false;
  /** The service had nothing new, so it is not asked again until the queue is empty. */
  private hasRunDry = false;
  private isClosed = false;

  constructor(
    private readonly poolId: string,
    private readonly annotator: string,
    private readonly supply: Supply,
  ) {}

  /** Starts the work, and gives the function that ends it. */
  open(): () => void {
    const refusedBefore = lastRefused.peek();
    const stopWatching = lastRefused.subscribe((refused) => {
      if (refused === refusedBefore || refused?.answer.poolId !== this.poolId) return;
      void this.askAgain(String(refused.answer.entry.id), refused.refusal);
    });
    void this.reconsider();
    return () => {
      this.isClosed = true;
      stopWatching();
      // The loop waits for every text that someone holds, so nobody takes theirs along.
      if (unsaved.peek().length === 0) this.supply.giveBack();
      else void allSaved().then(() => this.supply.giveBack());
    };
  }

  /** Null skips the text. */
  answer(label: Label | null): void {
    const question = this.shown.value;
    const earlier = this.revisited.value;
    if (!question) return;

    const entry = { id: question.id, annotator: this.annotator, seen: question.version };
    // A labeled text cannot be skipped, so the label is taken back first.
    if (label === null && earlier?.label) postAnswer(this.poolId, question, { ...entry, label: null });
    postAnswer(this.poolId, question, label === null ? { ...entry, skip: true } : { ...entry, label });

    batch(() => {
      if (earlier) {
        this.trail.value = this.trail.value.map((each) => (each === earlier ? { question, label } : each));
        this.revisit(null);
      } else {
        this.trail.value = [{ question, label }, ...this.trailWithout(question.id)];
        this.queue.value = this.queue.value.slice(1);
        this.answeredCount.value++;
      }
    });
    const left = this.queue.value.length;
    if (left === 0 || (left <= REFILL_AT && !this.hasRunDry && !this.isFetching)) void this.reconsider();
  }

  /** Null returns to the next open text. */
  revisit(id: string | null): void {
    this.revisitedId.value = id;
  }

  /** Positive steps go to earlier answers. */
  step(steps: number): void {
    const trail = this.trail.value;
    const position = trail.findIndex(({ question }) => question.id === this.revisitedId.value);
    this.revisit(trail[Math.min(position + steps, trail.length - 1)]?.question.id ?? null);
  }

  /** Ask the service what this person should read now. If a request is on its way, another follows it. */
  async reconsider(): Promise<void> {
    this.isOutdated = true;
    if (this.isFetching) return;
    this.isFetching = true;
    while (this.isOutdated && !this.isClosed) {
      // Only with every answer saved does an empty batch tell how the work stands.
      if (this.queue.peek().length === 0) await allSaved();
      this.isOutdated = false;
      try {
        if (!this.isClosed) await this.fetchBatch();
        this.error.value = null;
      } catch (error) {
        this.error.value = error;
      }
    }
    this.isFetching = false;
  }

  private async fetchBatch(): Promise<void> {
    const unsavedIds = unsaved.peek().map(({ entry }) => String(entry.id));
    const inHand = new Set([...this.queue.peek().map(({ id }) => id), ...unsavedIds]);
    const { ids, questions, halt } = await this.supply.nextBatch(inHand);

    // A text that the service no longer wants read leaves the queue, but not from under the reader's hand.
    const isOver = ids.length === 0 && isEnd(halt);
    const kept = this.queue.peek().filter(({ id, formerText }, place) => ids.includes(id) || formerText || place === 0);
    const added = questions.filter(({ id }) => !kept.some((question) => question.id === id));
    const queue = isOver ? [] : [...kept, ...added];
    this.hasRunDry = added.length === 0;
    batch(() => {
      this.queue.value = queue;
      this.halt.value = queue.length === 0 && (isOver || inHand.size === 0) ? halt : null;
    });
    if (queue.length === 0 && this.halt.peek() === null) this.isOutdated = true;
  }

  /** Labeling goes on without them if they cannot be had. */
  async recallEarlierAnswers(): Promise<void> {
    const before = this.trail.peek();
    await allSaved();
    const recalled = await this.supply.earlierAnswers().catch(() => before);
    const since = this.trail.peek().filter((answered) => !before.includes(answered));
    const isNewer = ({ question }: Answered) => since.some((answered) => answered.question.id === question.id);
    this.trail.value = [...since, ...recalled.filter((answered) => !isNewer(answered))];
  }

  /** Another desk is answering under this name, so more of the queue may be done already. */
  private async catchUp(): Promise<void> {
    await Promise.all([this.reconsider(), this.recallEarlierAnswers()]);
  }

  private trailWithout(id: string): Answered[] {
    return this.trail.peek().filter(({ question }) => question.id !== id);
  }

  /** A refused text comes after the one in view, which must not change under the reader's hand. */
  private async askAgain(id: string, refusal: unknown): Promise<void> {
    const refused = this.trail.peek().find(({ question }) => question.id === id)?.question;
    if (!refused) return;
    this.trail.value = this.trailWithout(id);
    if (isRefusal(refusal, "unknown_item") || isStale(refusal, "settled")) return;
    if (isStale(refusal, "answered")) return this.catchUp();

    const question = isStale(refusal, "edited") ? await this.reworded(refused) : refused;
    if (!question) return;
    const queue = this.queue.peek();
    const others = queue.filter((other) => other.id !== id);
    batch(() => {
      this.queue.value = others.toSpliced(queue[0]?.id === id ? 0 : 1, 0, question);
      this.halt.value = null;
    });
  }

  /** If the new wording cannot be had now, the text comes with a later batch. */
  private async reworded({ id, text }: Question): Promise<Question | undefined> {
    const now = await this.supply.reread(id).catch(() => undefined);
    return now && { ...now, formerText: text };
  }
}
