import type { ComponentChildren } from "preact";
import type { Pool } from "../../api/types";
import { asChoices, Menu, Tick } from "../../components/fields";
import type { Form } from "../../state/useForm";
import { type PickSettings, targetOf } from "./pickSettings";

const PURPOSES = [
  ["train", "Training a model"],
  ["label", "Labeling next"],
  ["find", "Finding one class"],
] as const;

export const MODEL_KINDS = [
  ["hybrid", "Hybrid: word vectors, TF-IDF and class names"],
  ["linear", "Linear: TF-IDF alone"],
  ["cnn", "The paper’s CNN"],
  ["encoder", "Sentence encoder"],
  ["finetuned", "Fine-tuned encoder"],
] as const;

interface Props {
  pool: Pool;
  form: Pick<Form<PickSettings>, "values" | "bind">;
}

export function PurposeFields({ pool, form: { values, bind } }: Props) {
  const target = targetOf(pool, values);
  const classes = target ? asChoices(pool.classes) : [["", "Choose one"] as const, ...asChoices(pool.classes)];
  return (
    <>
      <Menu label="The picks are for" {...bind("purpose")} choices={PURPOSES} />
      {values.purpose === "find" && <Menu label="Class to find" {...bind("target")} value={target} choices={classes} />}
    </>
  );
}

const SCORERS = [["auto", "Automatic"], ...MODEL_KINDS, ["provided", "The file’s own probabilities"]] as const;

export function MoreOptions({
  form: { values, bind },
  children,
}: Pick<Props, "form"> & { children: ComponentChildren }) {
  return (
    <details>
      <summary>More options</summary>
      <div class="stack">
        {children}
        <Menu label="Model that picks" {...bind("modelKind")} choices={SCORERS} />
        {values.purpose !== "find" && <Tick label="Balance the classes" {...bind("balance")} />}
        <Tick label="Keep repeated texts" {...bind("keepsRepeats")} />
      </div>
    </details>
  );
}
