import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ChosenFile } from "./useUploadForm";

const KINDS_OF_FILE = "CSV, Excel, JSON, Parquet, references (RIS), a zip of texts, or one text on each line";

interface Props {
  /** The form that goes with a file, once there is one. */
  children: (chosen: ChosenFile, clear: () => void) => ComponentChildren;
  whenEmpty?: ComponentChildren;
}

export function DropZone({ children, whenEmpty }: Props) {
  const [chosen, setChosen] = useState<ChosenFile | null>(null);
  const [isHovered, setHovered] = useState(false);

  function take(files: FileList | null | undefined) {
    const file = files?.[0];
    if (file) setChosen({ file, serial: (chosen?.serial ?? 0) + 1 });
  }

  function choose({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    take(input.files);
    input.value = ""; // Otherwise, choosing the same file again is no change.
  }

  function hover(event: DragEvent) {
    event.preventDefault();
    setHovered(true);
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    setHovered(false);
    take(event.dataTransfer?.files);
  }

  return (
    <>
      <label
        class={isHovered ? "drop-zone hovered" : "drop-zone"}
        onDragOver={hover}
        onDragLeave={() => setHovered(false)}
        onDrop={drop}
      >
        <input type="file" aria-label="File" onChange={choose} />
        <strong dir="auto">{chosen?.file.name ?? "Drop a file here, or choose one"}</strong>
        <span class="soft">{chosen ? "Drop or choose a file to replace it." : KINDS_OF_FILE}</span>
      </label>
      {chosen ? children(chosen, () => setChosen(null)) : whenEmpty}
    </>
  );
}
