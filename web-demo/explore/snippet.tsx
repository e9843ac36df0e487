// The JavaScript that makes the same call.
import { useState } from 'preact/hooks';
import { formatList } from '../common/format.js';
import { sizeOf } from '../common/shape.js';
import { inputSource } from './inputs.js';
import { OPERATIONS } from './operations.js';
import { type AnyCall, indexShapeOf, isListed } from './parse.js';

function literal(value: unknown): string {
  if (Array.isArray(value)) return formatList(value.map(literal));
  return typeof value === 'string' ? `'${value}'` : String(value);
}

const block = (lines: string[]): string => `{\n${lines.map((line) => `  ${line}\n`).join('')}}`;

function indicesSource(call: AnyCall): string {
  if (isListed(call)) return literal(call.indices);
  const shape = indexShapeOf(call);
  return `{ shape: ${formatList(shape)}, data: new Int32Array(${sizeOf(shape)}) }`;
}

function sourceOf(call: AnyCall): string {
  const { operation, contents, shape, options } = call;
  const name = OPERATIONS[operation].input;
  const fields = Object.entries(options).map(([key, value]) => `${key}: ${literal(value)}`);
  const args = [name, indicesSource(call)];
  if (fields.length > 2) args.push(block(fields.map((field) => `${field},`)));
  else if (fields.length > 0) args.push(`{ ${fields.join(', ')} }`);
  return [
    "import { init } from 'wasm-gather';",
    '',
    'const wg = await init();',
    `const ${name} = ${block(inputSource(contents, shape))};`,
    `const result = wg.${operation}(${args.join(', ')});`,
  ].join('\n');
}

const TOKENS =
  /(?<comment>\/\/.*)|(?<string>'\w[\w-]*')|(?<keyword>\b(?:import|const|await|new)\b|from(?= ))|(?<number>\b\d[\d.]*)|\w+|\W/g;

function highlighted(source: string) {
  return [...source.matchAll(TOKENS)].map(({ 0: text, groups = {}, index }) => {
    const kind = Object.keys(groups).find((name) => groups[name]);
    return kind ? (
      <span key={index} class={kind}>
        {text}
      </span>
    ) : (
      text
    );
  });
}

/** While a field cannot be read there is no call, and so nothing to copy. */
export function Snippet({ call }: { call: AnyCall | undefined }) {
  const source = call ? sourceOf(call) : '';
  const [last, setLast] = useState({ source: '', outcome: '' });

  async function copy() {
    try {
      await navigator.clipboard.writeText(source);
      setLast({ source, outcome: 'Copied' });
    } catch {
      setLast({ source, outcome: 'The browser refused: select the code to copy it' });
    }
  }

  return (
    <section class="card snippet" aria-label="JavaScript">
      <header>
        <h3>The same call in JavaScript</h3>
        <span role="status">{last.source === source && last.outcome}</span>
        <button type="button" disabled={!call} onClick={copy}>
          Copy
        </button>
      </header>
      <pre>
        <code>{highlighted(source || '// The code returns when every field can be read.')}</code>
      </pre>
    </section>
  );
}
