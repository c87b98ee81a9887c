import { TextArea } from "../components/fields";
import { Tags } from "../components/figures";
import type { Bound } from "../state/useForm";
import { parseClassLines } from "./classLines";

const HINT =
  "Such as “billing, shipping”, or one on each line: “billing: charges and refunds”. The model learns from these words.";

export function ClassLinesField(props: { label: string } & Bound<string>) {
  const names = parseClassLines(props.value).map(({ name }) => name);
  return (
    <>
      <TextArea {...props} rows={3} hint={HINT} />
      {names.length > 0 && <Tags label={names} />}
    </>
  );
}
