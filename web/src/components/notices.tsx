import type { Notice } from "../api/types";
import type { Loaded } from "../state/useLoad";
import { explain, messageOf } from "../wording/messages";
import { Button } from "./actions";

export function Warnings({ of, except = [] }: { of: Notice[]; except?: string[] }) {
  const sentences = new Set(of.filter((notice) => !except.includes(notice.code)).map(messageOf));
  return [...sentences].map((sentence) => (
    <p key={sentence} class="notice">
      {sentence}
    </p>
  ));
}

export const OtherSettingsNote = () => (
  <p class="notice">This result was asked for elsewhere, or with other settings than those above.</p>
);

export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (!error) return null;
  return (
    <div class="notice error row spread" role="alert">
      <span>{explain(error)}</span>
      {retry && <Button action={retry}>Try again</Button>}
    </div>
  );
}

export const Loading = () => <p class="soft">Loading…</p>;

/** Says that something is on its way, or why it did not come. */
export function LoadStatus({ of }: { of: Loaded<unknown> }) {
  if (of.error) return <Failure error={of.error} retry={of.reload} />;
  return of.value === undefined && !of.isCurrent ? <Loading /> : null;
}
