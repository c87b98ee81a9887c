import { useState } from "preact/hooks";
import { ActionForm } from "../components/actions";
import { TextArea } from "../components/fields";
import { FullText } from "../components/figures";
import { useUnsavedWork } from "../state/unsavedWork";

interface Props {
  /** The text as the pool has it now. Null if it has been deleted. */
  stored: string | null;
  save: (text: string) => Promise<unknown>;
}

/** The draft stays when a colleague changes the text meanwhile, and their wording is shown beside it. */
export function TextEditor({ stored, save }: Props) {
  const [original] = useState(stored ?? "");
  const [draft, setDraft] = useState(original);
  useUnsavedWork(draft !== original && draft !== stored);

  const isBlank = draft.trim() === "";
  const wasEditedMeanwhile = stored !== null && stored !== original && stored !== draft;
  return (
    <ActionForm
      submitLabel={wasEditedMeanwhile ? "Replace theirs with mine" : "Save the text"}
      isBlocked={isBlank || stored === null}
      action={() => save(draft)}
    >
      <TextArea
        label="Text"
        hint={isBlank ? "A text cannot be empty. To be rid of it, delete it." : "Its old wording is not kept."}
        rows={8}
        value={draft}
        onChange={setDraft}
      />
      {wasEditedMeanwhile && (
        <div class="notice stack" role="status">
          <p>Someone has edited this text meanwhile. It now reads:</p>
          <FullText text={stored} />
        </div>
      )}
      {stored === null && (
        <p class="notice" role="status">
          Someone has deleted this text meanwhile.
        </p>
      )}
    </ActionForm>
  );
}
