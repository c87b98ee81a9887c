import { Refusal } from "../api/client";
import type { Preview } from "../api/uploads";
import { Tags } from "../components/figures";
import { Failure, LoadStatus, Warnings } from "../components/notices";
import { shortened } from "../wording/format";
import { messageOf } from "../wording/messages";
import type { UploadForm } from "./useUploadForm";

const SHOWN_CHARACTERS = 200;
/** Most files that are yet to be labeled get this, so it must not look like trouble. */
const NO_LABELS = "no_label_column";

export function FilePreview({ upload: { preview } }: { upload: UploadForm }) {
  if (!preview.value || preview.error) return <LoadStatus of={preview} />;
  const { items, warnings, error } = preview.value;
  const remark = warnings.find(({ code }) => code === NO_LABELS);

  return (
    <div class="stack" aria-busy={!preview.isCurrent}>
      {error && <Failure error={new Refusal(error.code, error.detail, error.params)} />}
      <Warnings of={warnings} except={[NO_LABELS]} />
      {items.length > 0 && <FirstTexts items={items} />}
      {remark && <p class="soft">{messageOf(remark)}</p>}
    </div>
  );
}

function FirstTexts({ items }: Pick<Preview, "items">) {
  const hasLabels = items.some(({ label }) => label !== null);
  const hasIds = items.some(({ id }) => id !== null);
  return (
    <table class="first-texts">
      <caption>The first texts, as they will be read</caption>
      <thead hidden={!hasLabels && !hasIds}>
        <tr>
          <th>Text</th>
          {hasLabels && <th>Label</th>}
          {hasIds && <th>Id</th>}
        </tr>
      </thead>
      <tbody>
        {items.map((item, row) => (
          <tr key={row}>
            <td class="text" dir="auto">
              {shortened(item.text, SHOWN_CHARACTERS)}
            </td>
            {hasLabels && <td>{item.label !== null && <Tags label={item.label} />}</td>}
            {hasIds && <td class="soft">{item.id}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
