// What a file may leave unsaid of a quantised table: how it is packed, and where its scales are.
import { useEffect, useState } from 'preact/hooks';
import type { DType, ListedTensor, TableDeclaration } from 'wasm-gather';
import { BITS_METADATA } from '../common/bytes.js';
import { SelectField, submitTo, TextField } from '../common/fields.js';
import type { OpenedFile } from './opening.js';

const PACKED_TYPES: DType[] = [
  'uint8',
  'int8',
  'uint4',
  'int4',
  'uint2',
  'int2',
  'rowwise8',
  'rowwise4',
];
const MAX_CHOICES = 200;

/** As the fields have it. What is empty is left as the file says. */
export interface Layout {
  /** `numbers`, `packed bits`, or a dtype to read the bytes as. */
  values: string;
  scale: string;
  bias: string;
  zeroPoint: string;
  blockSize: string;
}

export const mayBeCodes = ({ dtype, shape }: ListedTensor): boolean =>
  shape.length === 2 && /int|float8/.test(dtype ?? '');

/** The page knows what its sample and its own downloads hold. */
export function firstLayout({ words, metadata }: OpenedFile): Layout {
  const known = metadata.values === BITS_METADATA.values ? metadata.values : '';
  return { values: words ? 'numbers' : known, scale: '', bias: '', zeroPoint: '', blockSize: '' };
}

/** Text that is no number goes to the library as it is: as a name, or to be refused. */
function numberOrText(typed: string): number | string | undefined {
  const text = typed.trim().replace('−', '-');
  return /^[-+]?\d+$/.test(text) ? Number(text) : text || undefined;
}

export const declarationOf = (layout: Layout): TableDeclaration => ({
  dtype: PACKED_TYPES.find((dtype) => dtype === layout.values),
  scale: layout.scale || undefined,
  bias: layout.bias || undefined,
  zeroPoint: numberOrText(layout.zeroPoint),
  blockSize: numberOrText(layout.blockSize) as number | undefined,
});

/** The tensors that may be a table's scales. Writers name them after it, so those come first. */
function floatsBeside(table: ListedTensor, tensors: ListedTensor[]): string[] {
  const stem = table.name.replace(/[^.]*$/, '');
  return tensors
    .filter((other) => other !== table && other.shape.length <= 2 && other.dtype?.includes('float'))
    .map(({ name }) => name)
    .sort((a, b) => Number(b.startsWith(stem)) - Number(a.startsWith(stem)))
    .slice(0, MAX_CHOICES);
}

interface LayoutFieldsProps {
  file: OpenedFile;
  tensor: ListedTensor;
  layout: Layout;
  /** Unfolds the fields. Only the user folds them again. */
  needed: boolean;
  /** Is not called for each keystroke, since a declaration opens the file again. */
  onApply(layout: Layout): void;
}

export function LayoutFields({ file, tensor, layout, needed, onApply }: LayoutFieldsProps) {
  const [draft, setDraft] = useState(layout);
  const [open, setOpen] = useState(false);
  useEffect(() => {
    if (needed) setOpen(true);
  }, [needed]);
  const field = (label: keyof Layout) => ({
    label,
    value: draft[label],
    onInput: (value: string) => setDraft({ ...draft, [label]: value }),
  });
  const bits = /int8$/.test(tensor.dtype ?? '') ? ['packed bits'] : [];
  const floats = ['', ...floatsBeside(tensor, file.tensors)];
  return (
    <details class="layout" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>How it is stored</summary>
      <form class="fields" onSubmit={submitTo(() => onApply(draft))}>
        <SelectField
          {...field('values')}
          choices={['', 'numbers', ...bits, ...PACKED_TYPES]}
          blank="as listed"
        />
        <SelectField {...field('scale')} choices={floats} blank="its own" />
        <SelectField {...field('bias')} choices={floats} blank="its own" />
        <TextField {...field('zeroPoint')} placeholder="8, or a name" />
        <TextField {...field('blockSize')} placeholder="by the scale" />
        <button type="submit">Apply</button>
      </form>
      <p class="quiet">
        A code decodes to (code − zeroPoint) × scale + bias. The docs list{' '}
        <a href="manual/docs/files.html#common-writers" target="_blank" rel="noopener">
          what MLX, PyTorch and others need
        </a>
        .
      </p>
    </details>
  );
}
