import { useRef, useState } from "preact/hooks";
import { dismiss, showFailure, type Toast } from "./toasts";

/** Run one action at a time. A failure leaves the screen as it is, with a message that stays until the next try. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false); // A second click can come before the next render.
  const failure = useRef<Toast>();

  async function run(action: () => unknown): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    if (failure.current) dismiss(failure.current);
    try {
      await action();
    } catch (error) {
      failure.current = showFailure(error);
    }
    isRunning.current = false;
    setBusy(false);
  }

  return { isBusy, run };
}
