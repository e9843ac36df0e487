// What the user has typed.
import type { OperationName } from 'wasm-gather';

export const CONTENTS = ['float32', 'int8', 'picture'] as const;
export type Contents = (typeof CONTENTS)[number];

/** It is all text, so that a half-typed field is a state like any other. */
export interface Scenario {
  operation: OperationName;
  contents: Contents;
  shape: string;
  indices: string;
  /** An option that is absent or empty keeps its default. */
  options: Record<string, string>;
}
