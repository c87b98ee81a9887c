import { type Choices, Menu, NameField } from "../../components/fields";
import type { Form } from "../../state/useForm";
import { percent } from "../../wording/format";
import type { Project } from "./project";

const GOALS = [
  ["label", "Label everything"],
  ["find", "Find one class"],
  ["train", "Cut a training set"],
] as const;

const GOAL_HINTS = {
  label: "You label some of the texts, and the model labels the rest.",
  find: "You read the likeliest texts first, and are told when nearly all have been found.",
  train: "You get the part of the file that is most worth training on.",
};

const USUAL_RATES = [0.01, 0.02, 0.05, 0.1];

function errorRates(chosen: string): Choices {
  const rates = [...new Set([...USUAL_RATES, Number(chosen)])].toSorted((one, other) => one - other);
  return rates.map((rate) => [`${rate}`, `At most ${percent(rate, 2)} of all texts`]);
}

export function GoalFields({ form: { values, bind } }: { form: Form<Project> }) {
  return (
    <div class="fields">
      <Menu label="Goal" hint={GOAL_HINTS[values.goal]} {...bind("goal")} choices={GOALS} />
      {values.goal === "label" && (
        <Menu
          label="The model may get wrong"
          hint="The fewer mistakes you allow, the more you label. You can change this later."
          {...bind("maxError")}
          choices={errorRates(values.maxError)}
        />
      )}
      {values.goal === "find" && <NameField label="Class to find" {...bind("target")} />}
    </div>
  );
}
