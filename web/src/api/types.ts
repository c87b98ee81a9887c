// Short names for the service's shapes. `npm run schema` writes schema.d.ts from its OpenAPI document.

import type { components, operations } from "./schema";

export type Schemas = components["schemas"];
export type QueryOf<Name extends keyof operations> = NonNullable<operations[Name]["parameters"]["query"]>;

export type Me = Schemas["Me"];
export type Role = Me["role"];
export type Member = Schemas["Member"];
export type Pool = Schemas["Pool"];
export type Item = Schemas["ListedItem"];
export type Job = Schemas["Job"];
export type Notice = Schemas["Notice"];
export type LabelEntry = Schemas["Label"];
export type SelectionResult = Schemas["SelectionResult"];
export type PoolProgress = Schemas["PoolProgress"];

/** One class, or a list of them in a pool with several labels for a text. */
export type Label = string | string[];

export interface Page<Row> {
  rows: Row[];
  cursor: Cursor;
}

export type Cursor = number | null;

export function pageOf<Row>(rows: Row[], nextCursor: string | null): Page<Row> {
  return { rows, cursor: nextCursor === null ? null : Number(nextCursor) };
}
