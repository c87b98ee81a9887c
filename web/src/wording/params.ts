/** The `params` that the app words messages from. A message has only those that its code gives it. */
export interface Params {
  balanced?: boolean;
  candidates: number;
  cell_count: number;
  classes?: string[];
  column?: string;
  column_count: number;
  columns: string[];
  count: number;
  duplicates?: string;
  file: string;
  fraction: number;
  groups: string[][];
  has_header?: boolean;
  header_place?: string;
  id?: string | null;
  item?: string;
  label: string | string[];
  labeled: number;
  limit: number;
  line: number;
  lines: [number, number];
  looks_like_data: boolean;
  numbers?: number[];
  /** The option of the upload that would put the fault right. */
  option?: string | null;
  options: string[];
  place?: string;
  places: string[];
  position?: number;
  purpose: string;
  quote: string;
  reason?: string;
  separator?: string;
  size: number;
  strategy: string;
}

/** By code. A function returns undefined where the service's own detail will do. */
export type Wordings = Record<string, string | ((params: Params) => string | undefined)>;
