// StableHLO's dimension numbers, read aloud. They may be half-typed, so nothing here relies on them.
import type { StablehloGatherOptions } from 'wasm-gather';
import { counted, formatList } from '../common/format.js';
import { type AnyCall, indexShapeOf } from './parse.js';
import { inWords } from './words.js';

type Numbers = Required<Omit<StablehloGatherOptions, 'indicesAreSorted'>>;

const DEFAULTS: Numbers = {
  sliceSizes: [],
  startIndexMap: [],
  offsetDims: [],
  collapsedSliceDims: [],
  indexVectorDim: 0,
  operandBatchingDims: [],
  startIndicesBatchingDims: [],
};

const axes = (list: readonly number[]): string =>
  `${list.length === 1 ? 'axis' : 'axes'} ${inWords(list)}`;

const axesExcept = (rank: number, taken: readonly number[]): number[] =>
  [...Array(rank).keys()].filter((axis) => !taken.includes(axis));

function explainStarts({ indexVectorDim }: Numbers, shape: number[]): string {
  if (indexVectorDim === shape.length) {
    return 'It equals the rank of startIndices, so each number there is a start of its own.';
  }
  if (shape[indexVectorDim] === undefined)
    return 'It must name the axis that the starts lie along.';
  const size = counted(shape[indexVectorDim], 'number');
  return `The starts lie along axis ${indexVectorDim} of startIndices, so each has ${size}.`;
}

function explainMap({ startIndexMap, operandBatchingDims }: Numbers, rank: number): string {
  const fixed = axesExcept(rank, [...startIndexMap, ...operandBatchingDims]);
  const rest = fixed.length ? ` On ${axes(fixed)} every slice starts at 0.` : '';
  if (startIndexMap.length === 0) return `A start moves its slice nowhere.${rest}`;
  return `A start places its slice on the operand’s ${axes(startIndexMap)}.${rest}`;
}

function explainOffsets({ offsetDims }: Numbers, result: readonly number[] | undefined): string {
  const own = offsetDims.length
    ? `What is left of a slice becomes the result’s ${axes(offsetDims)}.`
    : 'No axis of a slice reaches the result.';
  const others = axesExcept(result?.length ?? 0, offsetDims);
  return others.length ? `${own} The slices are laid out along its ${axes(others)}.` : own;
}

function explain(numbers: Numbers, call: AnyCall, result: readonly number[] | undefined) {
  const { sliceSizes, collapsedSliceDims, operandBatchingDims, startIndicesBatchingDims } = numbers;
  const operand = call.shape;
  const sentences: Partial<Record<keyof Numbers, string>> = {
    sliceSizes: `Each slice is ${sliceSizes.join(' × ') || 'a scalar'}, out of the operand’s ${operand.join(' × ')}.`,
    indexVectorDim: explainStarts(numbers, indexShapeOf(call)),
    startIndexMap: explainMap(numbers, operand.length),
    collapsedSliceDims: collapsedSliceDims.length
      ? `A slice loses its ${axes(collapsedSliceDims)}, where its size can be at most 1.`
      : 'No axis of a slice is collapsed.',
    offsetDims: explainOffsets(numbers, result),
  };
  if (operandBatchingDims.length) {
    sentences.operandBatchingDims = `The operand holds a batch on ${axes(operandBatchingDims)}, and a slice stays within one item of it.`;
  }
  if (startIndicesBatchingDims.length) {
    sentences.startIndicesBatchingDims = `A start’s place on ${axes(startIndicesBatchingDims)} of startIndices says which item that is.`;
  }
  return Object.entries(sentences) as [keyof Numbers, string][];
}

export function DimensionNumbers({ call, result }: { call: AnyCall; result?: readonly number[] }) {
  const numbers: Numbers = { ...DEFAULTS, ...call.options };
  return (
    <section class="card" aria-label="Dimension numbers">
      <h3>Reading the dimension numbers</h3>
      <dl class="readings">
        {explain(numbers, call, result).map(([name, sentence]) => (
          <div key={name}>
            <dt>
              {name}{' '}
              <b>{Array.isArray(numbers[name]) ? formatList(numbers[name]) : numbers[name]}</b>
            </dt>
            <dd>{sentence}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
