import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { EnclosingDialog, mayLeave } from "../state/unsavedWork";
import { Button } from "./actions";
import { Toasts } from "./Toasts";

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const titleId = useId();

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    heading.current?.focus(); // On a button, a stray Enter or space would press it.
    return () => element?.close();
  }, []);

  function close(event?: Event) {
    if (mayLeave(titleId)) onClose();
    else event?.preventDefault();
  }

  // A browser closes a dialog at the second Escape, whatever the page says.
  const reopen = () => dialog.current?.isConnected && dialog.current.showModal();

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={close} onClose={reopen}>
      <div class="stack">
        <div class="row spread">
          <h2 id={titleId} ref={heading} tabIndex={-1}>
            {title}
          </h2>
          <Button action={close}>Close</Button>
        </div>
        <EnclosingDialog.Provider value={titleId}>{children}</EnclosingDialog.Provider>
      </div>
      {/* A modal dialog covers the page's own messages. */}
      <Toasts />
    </dialog>
  );
}

interface ConfirmProps extends Props {
  confirmLabel?: string;
  action: () => unknown;
}

export function Confirm({ confirmLabel = "Delete for good", action, children, ...dialog }: ConfirmProps) {
  async function confirm() {
    await action();
    dialog.onClose();
  }

  return (
    <Dialog {...dialog}>
      <p>{children}</p>
      <div class="row">
        <Button look="danger" action={confirm}>
          {confirmLabel}
        </Button>
        <Button action={dialog.onClose}>Cancel</Button>
      </div>
    </Dialog>
  );
}
