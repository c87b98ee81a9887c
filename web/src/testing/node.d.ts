// The little of Node.js that the unit tests use. Its full types would let the app's own code use Node's globals.

declare module "node:test" {
  export function test(name: string, body: () => unknown): void;
  export function beforeEach(body: () => unknown): void;
}

declare module "node:assert/strict" {
  type Expected = RegExp | object;
  const assert: {
    ok(value: unknown, message?: string): void;
    equal(actual: unknown, expected: unknown, message?: string): void;
    notEqual(actual: unknown, expected: unknown, message?: string): void;
    deepEqual(actual: unknown, expected: unknown, message?: string): void;
    match(actual: string, expected: RegExp, message?: string): void;
    doesNotMatch(actual: string, expected: RegExp, message?: string): void;
    throws(work: () => unknown, expected?: Expected): void;
    rejects(work: Promise<unknown> | (() => Promise<unknown>), expected?: Expected): Promise<void>;
  };
  export default assert;
}
