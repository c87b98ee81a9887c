import { Refusal } from "../api/client";
import { Tags } from "../components/figures";
import { Failure, LoadStatus, Warnings } from "../components/notices";
import { shortened } from "../wording/format";
import type { UploadForm } from "./useUploadForm";

const SHOWN_CHARACTERS = 200;

export function FilePreview({ upload: { preview } }: { upload: UploadForm }) {
  if (!preview.value || preview.error) return <LoadStatus of={preview} />;
  const { items, warnings, error } = preview.value;

  return (
    <div class="stack" aria-busy={!preview.isCurrent}>
      {error && <Failure error={new Refusal(error.code, error.detail, error.params)} />}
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
