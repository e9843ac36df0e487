// A scenario's form in the URL.
import type { OperationName } from 'wasm-gather';
import { OPERATIONS, type OptionKind } from './operations.js';
import { presetsOf } from './presets.js';
import { CONTENTS, type Scenario } from './scenario.js';

export function toQuery({ options, ...fields }: Scenario): string {
  const given = Object.keys(OPERATIONS[fields.operation].options)
    .filter((name) => options[name])
    .map((name) => [name, options[name]]);
  const { operation, contents, shape, indices } = fields;
  // The link ends in a word, since some programs take a last bracket for part of the sentence.
  const pairs = [
    ...Object.entries({ operation, shape, indices }),
    ...given,
    ['contents', contents],
  ];
  // Commas and brackets may stand in a fragment, and make a link that can be read.
  return String(new URLSearchParams(pairs)).replace(/%2C|%5B|%5D/g, decodeURIComponent);
}

export interface Reading {
  scenario: Scenario;
  /** A sentence for each part of the link that could not be used. */
  complaints: string[];
}

function choicesOf(kind: OptionKind): readonly string[] | undefined {
  if (kind === 'flag') return ['false', 'true'];
  return typeof kind === 'string' ? undefined : kind;
}

/** A link without a shape or indices takes them from its operation's first example. */
export function fromQuery(query: string): Reading {
  const complaints: string[] = [];
  function oneOf<T extends string>(name: string, choices: readonly T[], text?: string): T {
    const known = choices.find((choice) => choice === text);
    if (text && !known) {
      const fate = `is not one of ${choices.join(', ')}; ${choices[0]} is shown instead`;
      complaints.push(`The link’s ${name} “${text}” ${fate}.`);
    }
    return known ?? choices[0];
  }

  const fields: Partial<Record<string, string>> = Object.fromEntries(new URLSearchParams(query));
  const { operation: named, contents, shape, indices, ...rest } = fields;
  const operation = oneOf('operation', Object.keys(OPERATIONS) as OperationName[], named);
  const example = presetsOf(operation)[0].scenario;
  const kinds = OPERATIONS[operation].options;
  const options = shape === undefined && indices === undefined ? { ...example.options } : {};
  for (const [name, text = ''] of Object.entries(rest)) {
    if (Object.hasOwn(kinds, name)) {
      const choices = choicesOf(kinds[name]);
      options[name] = choices ? oneOf(name, choices, text) : text;
    } else {
      complaints.push(
        `The link’s “${name}” is left out: this page’s ${operation} has no such option.`,
      );
    }
  }
  const scenario = {
    operation,
    contents: oneOf('contents', CONTENTS, contents),
    shape: shape ?? example.shape,
    indices: indices ?? example.indices,
    options,
  };
  return { scenario, complaints };
}
