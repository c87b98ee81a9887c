import { useRef, useState } from "preact/hooks";
import { showFailure } from "./toasts";

/** Run one action at a time. A failure becomes a message, and leaves the screen as it is. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false); // A second click can come before the next render.

  async function run(action: () => unknown): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    try {
      await action();
    } catch (error) {
      showFailure(error);
    }
    isRunning.current = false;
    setBusy(false);
  }

  return { isBusy, run };
}
