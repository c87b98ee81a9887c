import { Tags } from "../components/figures";
import { Arrival, Warnings } from "../components/notices";
import { shortened } from "../wording/format";
import { plainWords } from "../wording/messages";
import type { FileReading } from "./useFileReading";

const SHOWN_CHARACTERS = 200;

export function FilePreview({ reading: { preview } }: { reading: FileReading }) {
  if (!preview.value || preview.error) return <Arrival of={preview} />;
  const { items, warnings, error } = preview.value;

  return (
    <div class="stack" aria-busy={!preview.isCurrent}>
      {error && (
        <p class="notice error" role="alert">
          {plainWords(error)}
        </p>
      )}
      <Warnings of={warnings} />
      {items.length > 0 && (
        <table>
          <caption>The first texts, as they will be read</caption>
          <thead>
            <tr>
              <th>Text</th>
              <th>Label</th>
              <th>Id</th>
            </tr>
          </thead>
          <tbody>
            {items.map((item, row) => (
              <tr key={row}>
                <td class="text" dir="auto">
                  {shortened(item.text, SHOWN_CHARACTERS)}
                </td>
                <td>{item.label !== null && <Tags label={item.label} />}</td>
                <td class="soft">{item.id}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}
