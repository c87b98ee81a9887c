import { ActionForm } from "../../components/actions";
import { Menu, TextArea, TextField } from "../../components/fields";
import { ColumnMenus } from "../../files/ColumnMenus";
import { FilePreview } from "../../files/FilePreview";
import { type ChosenFile, rememberColumns, useUploadForm } from "../../files/useUploadForm";
import { ClassLinesField } from "../../labeling/ClassLinesField";
import { goTo, route } from "../../state/route";
import { showWarnings } from "../../state/toasts";
import { useForm } from "../../state/useForm";
import { createPool, type Project } from "./createPool";

const GOALS = [
  ["label", "Label everything"],
  ["find", "Find one class"],
  ["train", "Cut a training set"],
] as const;

const GOAL_HINTS = {
  label: "You label what teaches the model most. It labels the rest, within an error rate that you choose.",
  find: "You read the likeliest texts first, and are told when nearly all have been found.",
  train: "You get the part of the file that is most worth training on.",
};

export function NewPool({ chosen }: { chosen: ChosenFile }) {
  const upload = useUploadForm(chosen);
  const name = chosen.file.name.replace(/\.[^.]+$/, "");
  const { values, bind } = useForm<Project>({ name, classLines: "", guidelines: "", goal: "label", target: "" });

  async function create() {
    const pool = await createPool(chosen.file, upload.fields, values);
    rememberColumns(pool, upload.form.values);
    const previewed = upload.preview.value?.warnings.map(({ code }) => code) ?? [];
    showWarnings(pool.warnings.filter(({ code }) => !previewed.includes(code))); // Some take the whole file to find.
    const hasGoneElsewhere = route.value.poolId !== "";
    if (!hasGoneElsewhere) goTo(pool.id, ...(values.goal === "train" ? ["select", "train"] : ["label"]));
  }

  return (
    <ActionForm submitLabel="Create pool" isBlocked={upload.isUnreadable} action={create}>
      <TextField label="Name" {...bind("name")} />
      <h3>Check the columns</h3>
      <ColumnMenus upload={upload} isNewPool />
      <FilePreview upload={upload} />
      <h3>Say what you want</h3>
      <Menu label="Goal" hint={GOAL_HINTS[values.goal]} {...bind("goal")} choices={GOALS} />
      <ClassLinesField label="Classes" {...bind("classLines")} />
      {values.goal === "find" && <TextField label="Class to find" required pattern=".*\S.*" {...bind("target")} />}
      <TextArea label="Guidelines" hint="Everyone sees them while labeling." rows={3} {...bind("guidelines")} />
    </ActionForm>
  );
}
