// Sends requests with the API key, and turns every failure into a Refusal.

import { signal } from "@preact/signals";
import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Schemas } from "./types";

const TIMEOUT_MS = 30_000;

export class Refusal extends Error {
  constructor(
    readonly code: string,
    readonly detail: string,
    readonly params: Record<string, unknown> = {},
    /** 0 if no answer came. */
    readonly status = 400,
  ) {
    super(detail);
  }
}

export const apiKey = signal(sessionStorage.getItem("key"));
export const isLockedOut = signal(false);

export const MEMBERS_KEY_PREFIX = "epm_";
export const isMembersKey = (key: string | null) => key?.startsWith(MEMBERS_KEY_PREFIX) ?? false;

/** A header cannot hold other characters, and `fetch` would throw on every request. */
export const isSendableKey = (key: string) => /^[\x20-\x7e]+$/.test(key);

/** The key is this tab's alone, so each tab can be another person. Null forgets it. */
export function enterKey(key: string | null): void {
  if (key === null) sessionStorage.removeItem("key");
  else sessionStorage.setItem("key", key);
  apiKey.value = key;
  isLockedOut.value = false;
}

// The address is relative, so that the app also works under a proxy's path prefix.
// With no referrer at all, some browsers hide the page's origin too, which a service without keys must know.
export const api = createClient<paths>({ baseUrl: new URL(".", location.href).href, referrerPolicy: "same-origin" });

api.use({
  onRequest({ request }) {
    const key = apiKey.peek();
    if (key && isSendableKey(key)) request.headers.set("Authorization", `Bearer ${key}`);
  },
});

/** For requests that are sent again when they fail, so that a dead connection cannot hold them up for good. */
export const withTimeout = () => ({ signal: AbortSignal.timeout(TIMEOUT_MS) });

export const inPool = (id: string) => ({ path: { pool_id: id } });
export const ofJob = (id: string) => ({ path: { job_id: id } });

export interface Reply<Data> {
  data?: Data;
  error?: Schemas["Problem"] | string;
  response: Response;
}

export async function answerOf<Data>(request: Promise<Reply<Data>>): Promise<Data> {
  const key = apiKey.peek();
  const { data, error, response } = await request.catch(() => {
    throw new Refusal("unreachable", "The service cannot be reached.", {}, 0);
  });
  if (response.ok) return data as Data;
  // A late refusal of an earlier key says nothing of the present one.
  if (response.status === 401 && key === apiKey.peek()) isLockedOut.value = true;
  // A proxy's error is no problem document.
  const problem = typeof error === "string" ? undefined : error;
  const detail = problem?.detail ?? `The server answered with error ${response.status}.`;
  throw new Refusal(problem?.code ?? "server_error", detail, problem?.params, response.status);
}

/** Whether the same request may succeed later. */
export const isWorthRetrying = (error: unknown) =>
  error instanceof Refusal && ([0, 401, 408, 429].includes(error.status) || error.status >= 500);

export const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const isRefusal = (error: unknown, ...codes: string[]) => error instanceof Refusal && codes.includes(error.code);

/** Whether a write was refused because this has happened to its text since the writer saw it. */
export function isStale(error: unknown, cause: "edited" | "settled" | "answered"): boolean {
  const ids = error instanceof Refusal && error.code === "stale" ? error.params[cause] : null;
  return Array.isArray(ids) && ids.length > 0;
}
