// Buttons and forms that ask the service for something. Each runs once at a time, and a failure becomes a message.

import type { ComponentChildren } from "preact";
import { useAction } from "../state/useAction";

interface ButtonProps {
  action: () => unknown;
  look?: "primary" | "danger" | "quiet";
  children: ComponentChildren;
}

/** A busy button is not `disabled`, which would drop the focus. */
export function Button({ action, look, children }: ButtonProps) {
  const { isBusy, run } = useAction();
  return (
    <button type="button" class={look} aria-disabled={isBusy} onClick={() => run(action)}>
      {children}
    </button>
  );
}

interface FormProps {
  action: () => unknown;
  submitLabel: string;
  isBlocked?: boolean;
  /** Put the button beside the controls. */
  isRow?: boolean;
  children?: ComponentChildren;
}

export function ActionForm({ action, submitLabel, isBlocked = false, isRow = false, children }: FormProps) {
  const { isBusy, run } = useAction();

  function submit(event: Event) {
    event.preventDefault();
    if (!isBlocked) void run(action);
  }

  return (
    <form class={isRow ? "row" : "stack"} onSubmit={submit}>
      {children}
      <div class="row">
        <button type="submit" class="primary" aria-disabled={isBusy || isBlocked}>
          {submitLabel}
        </button>
        {isBusy && <progress aria-label="Working" />}
      </div>
    </form>
  );
}
