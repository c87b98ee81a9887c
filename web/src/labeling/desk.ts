// One person's run through a source of texts: what is next, what they answered, and which text they are looking at.

import { batch, computed, signal } from "@preact/signals";
import { isRefusal } from "../api/client";
import type { Label, SelectionResult } from "../api/types";
import { allSaved, lastRefused, postAnswer, unsaved } from "../state/outbox";
import { releaseBatches } from "../state/person";
import { type Answered, earlierAnswers, type Question, type Source } from "./sources";

/** With this many texts left, the next batch is asked for. */
const REFILL_AT = 8;

export class Desk {
  readonly queue = signal<Question[]>([]);
  /** The newest answer comes first. */
  readonly trail = signal<Answered[]>([]);
  readonly answeredCount = signal(0);
  readonly lastResult = signal<SelectionResult | null>(null);
  readonly isDone = signal(false);
  readonly error = signal<unknown>(null);

  private readonly revisitedId = signal<string | null>(null);
  readonly revisited = computed(() => this.trail.value.find(({ question }) => question.id === this.revisitedId.value));
  readonly shown = computed(() => this.revisited.value?.question ?? this.queue.value[0]);

  private readonly seen = new Set<string>();
  private refillAt = REFILL_AT;
  private isFetching = false;
  /** The source had nothing new, so it is not asked again until the queue is empty. */
  private hasRunDry = false;
  private isClosed = false;

  constructor(
    private readonly poolId: string,
    private readonly annotator: string,
    private source: Source,
  ) {}

  /** Starts the work, and gives the function that ends it. */
  open(): () => void {
    const refusedBefore = lastRefused.peek();
    const stopWatching = lastRefused.subscribe((refused) => {
      if (refused && refused !== refusedBefore) this.askAgain(String(refused.answer.entry.id), refused.refusal);
    });
    void this.refill();
    void this.recallEarlierAnswers();
    return () => {
      this.isClosed = true;
      stopWatching();
      // Someone who only passed through must not keep the best texts from the others.
      if (this.answeredCount.peek() === 0) void releaseBatches(this.poolId, this.annotator);
    };
  }

  /** The texts that are already in the queue stay. */
  takeFrom(source: Source): void {
    this.source = source;
    this.hasRunDry = false;
    if (this.isDone.value) void this.refill();
  }

  /** Null skips the text. */
  answer(label: Label | null): void {
    const question = this.shown.value;
    const earlier = this.revisited.value;
    if (!question) return;

    const id = question.id;
    const annotator = this.annotator;
    const final = earlier?.final;
    // A labeled text cannot be skipped, so the label is taken back first.
    if (label === null && earlier?.label) postAnswer(this.poolId, question, { id, annotator, label: null });
    postAnswer(this.poolId, question, label === null ? { id, annotator, skip: true } : { id, annotator, label, final });

    batch(() => {
      if (earlier) {
        this.trail.value = this.trail.value.map((each) => (each === earlier ? { question, label, final } : each));
        this.revisit(null);
      } else {
        this.trail.value = [{ question, label }, ...this.trail.value];
        this.queue.value = this.queue.value.slice(1);
        this.answeredCount.value++;
      }
    });
    void this.refill();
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

  async refill(): Promise<void> {
    const left = this.queue.value.length;
    if (this.isClosed || this.isFetching || left > (this.hasRunDry ? 0 : this.refillAt)) return;
    this.isFetching = true;
    this.error.value = null;
    this.isDone.value = false;
    try {
      // Only with every answer saved does an empty batch mean that the work is done.
      if (left === 0) await allSaved();
      await this.fetchBatch(left + unsaved.value.length);
      this.isDone.value = this.hasRunDry && left === 0;
    } catch (error) {
      this.error.value = error;
    }
    this.isFetching = false;
    if (this.queue.value.length === 0 && !this.isDone.value && !this.error.value) void this.refill();
  }

  private async fetchBatch(heldCount: number): Promise<void> {
    const { questions, result, refillAt = REFILL_AT } = await this.source(this.seen, heldCount);
    this.refillAt = refillAt;
    for (const { id } of questions) this.seen.add(id);
    this.hasRunDry = questions.length === 0;
    this.queue.value = [...this.queue.value, ...questions];
    if (result) this.lastResult.value = result;
  }

  /** Labeling goes on without them if they cannot be had, and Browse has them all. */
  private async recallEarlierAnswers(): Promise<void> {
    await allSaved();
    const earlier = await earlierAnswers(this.poolId, this.annotator).catch(() => []);
    this.trail.value = [...this.trail.value, ...earlier.filter(({ question }) => !this.seen.has(question.id))];
  }

  /** A refused text comes after the one in view, which must not change under the reader's hand. */
  private askAgain(id: string, refusal: unknown): void {
    const refused = this.trail.peek().find(({ question }) => question.id === id);
    if (!refused) return;
    this.trail.value = this.trail.peek().filter((each) => each !== refused);
    if (!isRefusal(refusal, "unknown_item")) this.queue.value = this.queue.peek().toSpliced(1, 0, refused.question);
  }
}
