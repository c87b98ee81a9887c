import { TextArea } from "../components/fields";
import { Tags } from "../components/figures";
import type { Bound } from "../state/useForm";
import { parseClassLines } from "./classLines";

const HINT = "One on each line, such as “billing: charges and refunds”. The model learns from names and descriptions.";

export function ClassLinesField(props: { label: string } & Bound<string>) {
  const names = parseClassLines(props.value).map(({ name }) => name);
  return (
    <>
      <TextArea {...props} hint={HINT} />
      {names.length > 0 && <Tags label={names} />}
    </>
  );
}
