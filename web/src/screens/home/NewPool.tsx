import { useState } from "preact/hooks";
import { listPools } from "../../api/pools";
import { Upload } from "../../api/uploads";
import { ActionForm } from "../../components/actions";
import { TextArea, TextField } from "../../components/fields";
import { ColumnMenus } from "../../files/ColumnMenus";
import { FilePreview } from "../../files/FilePreview";
import { asFields } from "../../files/fileSettings";
import { newWarnings } from "../../files/uploadWarnings";
import { type ChosenFile, rememberColumns, useUploadForm } from "../../files/useUploadForm";
import { ClassLinesField } from "../../labeling/ClassLinesField";
import { goTo, linkTo, route } from "../../state/route";
import { showWarnings } from "../../state/toasts";
import { useUnsavedWork } from "../../state/unsavedWork";
import { useDraft } from "../../state/useForm";
import { useLoad } from "../../state/useLoad";
import { useSettled } from "../../state/useSettled";
import { counted, listed, moment } from "../../wording/format";
import { createPool } from "./createPool";
import { GoalFields } from "./GoalFields";
import { firstScreen, proposedProject } from "./project";

/** What was typed stays when the file is replaced. */
export function NewPool({ chosen }: { chosen: ChosenFile }) {
  const [upload] = useState(() => new Upload());
  const fileForm = useUploadForm(chosen);
  const form = useDraft(proposedProject(chosen.file.name, fileForm.preview.value?.pool));
  const { values, edits, bind } = form;
  useUnsavedWork(Boolean(edits.name || edits.classLines || edits.guidelines || edits.target));

  async function create() {
    const { settings, preview } = await fileForm.currentReading();
    const proposed = proposedProject(chosen.file.name, preview.pool);
    const project = { ...proposed, ...edits };
    // The typed name follows with the set-up, so that changing it between two tries does not make another upload.
    const pool = await createPool(upload, chosen.file, { ...asFields(settings), name: proposed.name }, project);
    rememberColumns(pool, settings);
    const hasGoneElsewhere = route.value.poolId !== "";
    if (!hasGoneElsewhere) goTo(pool.id, ...firstScreen(pool, project.goal));
    showWarnings(newWarnings(pool, preview));
  }

  const classesInFile = fileForm.preview.value?.classes ?? [];
  return (
    <ActionForm submitLabel="Create pool" isBlocked={fileForm.isUnreadable} action={create}>
      <ColumnMenus upload={fileForm} isNewPool />
      <FilePreview upload={fileForm} />
      <h3 class="part">What do you want?</h3>
      <GoalFields form={form} />
      {classesInFile.length > 0 && <p>The file has the classes {listed(classesInFile)}. You can add more.</p>}
      {classesInFile.length === 0 && values.goal === "label" && (
        <p>If you do not know your classes yet, type none. You will then choose from the file’s topics.</p>
      )}
      <ClassLinesField label="Classes" {...bind("classLines")} />
      <TextArea
        label="Guidelines"
        hint="Optional. Everyone sees them while labeling."
        rows={2}
        {...bind("guidelines")}
      />
      <TextField label="Name" {...bind("name")} />
      <Namesake name={values.name.trim()} />
    </ActionForm>
  );
}

/** The same file may have been uploaded before, by a colleague or before a reload. */
function Namesake({ name }: { name: string }) {
  const settled = useSettled(name);
  const found = useLoad(() => listPools(settled, null), [settled]);
  const pool = found.value?.rows.find((each) => each.name === name);
  if (!pool) return null;
  return (
    <p class="notice">
      There is already <a href={linkTo(pool.id)}>a pool of this name</a>, from {moment(pool.created_at)}, with{" "}
      {counted(pool.counts.items, "text")}. This would be a second one.
    </p>
  );
}
