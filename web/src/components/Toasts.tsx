import { apiKey, isLockedOut, isMembersKey } from "../api/client";
import { saveTrouble, unsaved } from "../state/outbox";
import { dismiss, toasts } from "../state/toasts";
import { counted } from "../wording/format";
import { Button } from "./actions";

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {saveTrouble.value && (
        <p class="toast error" role="alert">
          {counted(unsaved.value.length, "answer is", "answers are")} not saved yet. {whatToDo()}
        </p>
      )}
      {toasts.value.map((toast) => (
        <p key={toast.text} class={`toast ${toast.kind}`} role={toast.kind === "error" ? "alert" : undefined}>
          <span>{toast.text}</span>
          {toast.kind !== "note" && <Button action={() => dismiss(toast)}>Dismiss</Button>}
        </p>
      ))}
    </div>
  );
}

function whatToDo(): string {
  if (!isLockedOut.value) return `${saveTrouble.value} Keep this tab open: it goes on trying.`;
  const remedy = isMembersKey(apiKey.value) ? "open your new link in it" : "enter a key";
  return `Keep this tab open and ${remedy}, and nothing is lost.`;
}
