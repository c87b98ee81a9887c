import { useEffect, useRef } from "preact/hooks";
import { Button } from "../../components/actions";
import { showNote } from "../../state/toasts";
import { isLocalLink } from "./people";

export function InvitationLink({ name, link }: { name: string; link: string }) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void field.current?.scrollIntoView({ block: "nearest" }), [link]);

  async function copy() {
    field.current?.select();
    try {
      await navigator.clipboard.writeText(link);
      showNote("The link is copied.");
    } catch {
      // A page that came by plain HTTP has no clipboard.
      showNote(document.execCommand("copy") ? "The link is copied." : "The link is selected. Copy it from there.");
    }
  }

  return (
    <div class="invitation stack">
      <div class="row">
        <input
          ref={field}
          readOnly
          aria-label={`Link for ${name}`}
          value={link}
          onFocus={() => field.current?.select()}
        />
        <Button look="primary" action={copy}>
          Copy
        </Button>
      </div>
      <small>
        Send it to them alone, and now: it is not shown again once you leave this screen.
        {isLocalLink(link) &&
          " It works only on this computer. For others, open Entropick at an address that they can reach, and make a new link."}
      </small>
    </div>
  );
}
