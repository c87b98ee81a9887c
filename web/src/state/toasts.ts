// Short messages at the edge of the window, where they are in view however far the page is scrolled.

import { signal } from "@preact/signals";
import type { Notice } from "../api/types";
import { explain, messageOf } from "../wording/messages";

const NOTE_MS = 4000;

export interface Toast {
  text: string;
  /** A note goes by itself. The others stay until they are dismissed. */
  kind: "note" | "warning" | "error";
}

export const toasts = signal<Toast[]>([]);

export function dismiss(toast: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== toast);
}

function show(toast: Toast): Toast {
  toasts.value = [...toasts.value.filter((other) => other.kind !== "note" && other.text !== toast.text), toast];
  return toast;
}

export const showError = (text: string) => show({ text, kind: "error" });

export const showFailure = (error: unknown) => showError(explain(error));

export const showWarning = (text: string) => show({ text, kind: "warning" });

export function showWarnings(notices: Notice[]): void {
  for (const notice of notices) showWarning(messageOf(notice));
}

/** The other warnings go, because their cause is gone. */
export function keepWarnings(notices: Notice[]): void {
  const texts = notices.map(messageOf);
  toasts.value = toasts.value.filter(({ kind, text }) => kind !== "warning" || texts.includes(text));
}

export function showNote(text: string): void {
  const toast: Toast = { text, kind: "note" };
  show(toast);
  setTimeout(() => dismiss(toast), NOTE_MS);
}
