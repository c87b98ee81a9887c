import type { Label, Notice, Pool } from "../../api/types";
import { stillExists } from "../../items/answers";

/** A result keeps the warnings of its day. One about a class that has been renamed or removed since would mislead. */
export function stillTrue(warnings: Notice[], { classes }: Pick<Pool, "classes">): Notice[] {
  const namedClasses = ({ params }: Notice) => (params?.classes ?? params?.label ?? []) as Label;
  return warnings.filter((warning) => stillExists(namedClasses(warning), classes));
}
