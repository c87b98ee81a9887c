// Who labels in this browser, and the batch that is held for them in each pool.

const NAME_KEY = "annotator";

export function annotator() {
  if (!localStorage.getItem(NAME_KEY)) setAnnotator(`guest-${Math.random().toString(36).slice(2, 8)}`);
  return localStorage.getItem(NAME_KEY);
}

export const setAnnotator = (name) => localStorage.setItem(NAME_KEY, name);
export const kept = (pool) => JSON.parse(localStorage.getItem(pool.id)) ?? { classes: [] };
export const keep = (pool, fields) => localStorage.setItem(pool.id, JSON.stringify({ ...kept(pool), ...fields }));
export const keepBatch = (pool, job, name) => keep(pool, { jobId: job?.id, heldFor: name });
