// Short messages at the edge of the window, where they are in view however far the page is scrolled.

import { signal } from "@preact/signals";

const NOTE_MS = 4000;

export interface Toast {
  text: string;
  isError: boolean;
}

export const toasts = signal<Toast[]>([]);

export function dismiss(toast: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== toast);
}

function show(toast: Toast): void {
  toasts.value = [...toasts.value.filter((other) => other.isError && other.text !== toast.text), toast];
}

/** An error stays until it is dismissed. */
export const showError = (text: string) => show({ text, isError: true });

export function showNote(text: string): void {
  const toast = { text, isError: false };
  show(toast);
  setTimeout(() => dismiss(toast), NOTE_MS);
}
