// A pool and its progress for unit tests. Each test says what it needs to differ.

import type { Pool, PoolProgress } from "../api/types";

const goal = { max_error: 0.05, confidence: 0.95, max_answers: null };

export function statusWith(changes: Partial<PoolProgress>, poolChanges: Partial<Pool> = {}) {
  const pool = { id: "p", classes: ["pos", "neg"], counts: { items: 1000, labeled: 100, unlabeled: 900 }, goal };
  const progress: Partial<PoolProgress> = {
    done: false,
    stage: "teach",
    completion: null,
    counts: { human: 100, model: 0, open: 900 },
    answers: 100,
    answers_left: { estimate: 300, low: 200, high: 500 },
    warnings: [],
    ties: 0,
    texts_added: 0,
  };
  return { pool: { ...pool, ...poolChanges } as Pool, progress: { ...progress, ...changes } as PoolProgress };
}
