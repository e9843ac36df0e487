// The input, the indices and the result side by side, with the ties between their cells.
import type { CSSProperties } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Descriptor, Tensor } from 'wasm-gather';
import { formatList, formatValue } from '../common/format.js';
import { sizeOf } from '../common/shape.js';
import { Figures, Notice } from '../common/widgets.js';
import { Caption } from './caption.js';
import type { Drawing, Evaluation } from './evaluate.js';
import { type Cell, Grid, type Pointer } from './grid.js';
import { describeInput } from './inputs.js';
import {
  detour,
  type Layout,
  layOutAround,
  layOutCorners,
  layOutNested,
  layOutWhole,
  MAX_CELLS,
  rowsOf,
} from './layout.js';
import { leaves, type Nested } from './nested.js';
import { OPERATIONS } from './operations.js';
import { type AnyCall, indexShapeOf, isListed } from './parse.js';
import { pixelColour } from './picture.js';
import type { Link } from './trace.js';
import { describeCell, indexNotes, positionsIn } from './words.js';

const ABRIDGED = 'Large tensors are abridged: dots stand for the rows and columns left out.';
const MAX_NOTES = 4;

const isPicture = (tensor: Tensor) => tensor.dtype === 'uint32';
const isAbridged = (tensor: Tensor) => !isPicture(tensor) && sizeOf(tensor.shape) > MAX_CELLS;

/** A hue for each row of the input and a shade for each column, which cells keep as they move. */
function tint({ shape }: Tensor, position: number): CSSProperties {
  const columns = shape.length > 1 ? shape[shape.length - 1] : 1;
  const hue = 265 - 52 * Math.floor(position / columns);
  return { '--hue': hue, '--shade': columns > 1 ? (position % columns) / (columns - 1) : 0.5 };
}

function describeTensor({ dtype, shape, quant }: Descriptor): string {
  return `${dtype} ${formatList(shape)}${quant ? ` × ${quant.scale}` : ''}`;
}

function describeIndices(call: AnyCall): string {
  const shape = indexShapeOf(call);
  const rows = isListed(call) && shape.length > 1 ? (call.indices as Nested[][]) : [];
  const ragged = rows.some((row) => row.length !== shape[1]);
  return ragged ? `${shape[0]} lists` : formatList(shape);
}

/** The one input cell behind each result cell that has just one. */
function soleSources(links: Link[]): Map<number, number | undefined> {
  const sources = new Map<number, number | undefined>();
  for (const { result, input } of links) {
    sources.set(result, sources.has(result) && sources.get(result) !== input ? undefined : input);
  }
  return sources;
}

/** An abridged input shows the cells that the drawn part of the result came from. */
function layOutAll({ call, input, result, links }: Drawing) {
  const resultLayout = result && (isAbridged(result) ? layOutCorners : layOutWhole)(result.shape);
  const drawn = new Set(resultLayout ? rowsOf(resultLayout).flat() : []);
  const sources = positionsIn(
    links.filter((link) => drawn.has(link.result)),
    'input',
  );
  return {
    input: isAbridged(input) ? layOutAround(input.shape, [...sources]) : layOutWhole(input.shape),
    indices: layOutNested(call.indices),
    result: resultLayout,
  };
}

interface StageProps {
  evaluation: Evaluation;
  /** Whether the fields have changed since. */
  outdated: boolean;
}

export function Stage({ evaluation, outdated }: StageProps) {
  const { call, drawing, output, limit, tooLarge } = evaluation;
  if (drawing) return <Tensors drawing={drawing} outdated={outdated} />;
  if (!call) return null;
  const names = OPERATIONS[call.operation];
  const types = {
    [names.input]: describeTensor(describeInput(call.contents, call.shape)),
    [names.indices]: describeIndices(call),
    result: output && describeTensor(output),
  };
  return (
    <div class="tensors undrawn" inert={outdated}>
      <Figures label="Shapes" of={types} />
      <p class="quiet">
        This page draws {limit}, so this call is only checked. The JavaScript below is for these
        shapes.
      </p>
      {tooLarge && <Notice>{tooLarge}. To run it, use a type narrower than float32.</Notice>}
    </div>
  );
}

interface Pointing {
  within: Drawing;
  at: [keyof Link, number];
  by: Pointer;
}

function Tensors({ drawing, outdated }: { drawing: Drawing; outdated: boolean }) {
  const { call, input, result, uses, links } = drawing;
  const layouts = useMemo(() => layOutAll(drawing), [drawing]);
  const [pointing, setPointing] = useState<Pointing>();
  const at = pointing?.within === drawing ? pointing.at : undefined;
  const touching = at ? links.filter((link) => link[at[0]] === at[1]) : [];
  const read = useMemo(() => positionsIn(links, 'input'), [links]);
  const sources = useMemo(() => soleSources(links), [links]);
  const notes = useMemo(() => indexNotes(call, uses), [call, uses]);
  const names = OPERATIONS[call.operation];
  const indices = leaves(call.indices);

  function valueCell(tensor: Tensor, position: number, source: number | undefined): Cell {
    const value = Number(tensor.data[position]);
    if (isPicture(tensor))
      return { text: '', states: {}, style: { background: pixelColour(value) } };
    const style = source === undefined ? undefined : tint(input, source);
    return { text: formatValue(value), states: { tinted: source !== undefined }, style };
  }

  function inputCell(position: number): Cell {
    const cell = valueCell(input, position, position);
    return { ...cell, states: { ...cell.states, unread: result && !read.has(position) } };
  }

  function indexCell(position: number): Cell {
    const note = notes.find((one) => one.position === position);
    const states = { refused: note?.refused, adjusted: note && !note.refused };
    return { text: String(indices[position]), mark: note?.mark, states };
  }

  /** The properties that tie a grid to the other two. */
  function tied(tensor: keyof Link, cellAt: (position: number) => Cell) {
    const pointed = at?.[0] === tensor ? at[1] : undefined;
    const lit = positionsIn(touching, tensor);
    return {
      pointed,
      onPoint(position: number, by: Pointer) {
        if (position === pointed && by === pointing?.by) return;
        setPointing({ within: drawing, at: [tensor, position], by });
      },
      onMouseLeave: () => pointing?.by === 'mouse' && setPointing(undefined),
      cellAt(position: number): Cell {
        const cell = cellAt(position);
        return {
          ...cell,
          states: { ...cell.states, lit: position !== pointed && lit.has(position) },
        };
      },
    };
  }

  /** Where abridging has left out the cells that are lit. */
  const detourIn = (tensor: 'input' | 'result', { shape }: Tensor, layout: Layout) =>
    detour(shape, layout, [...positionsIn(touching, tensor)]);

  return (
    <>
      <div class="tensors" inert={outdated}>
        <Grid
          name={names.input}
          detail={describeTensor(input)}
          layout={layouts.input}
          detour={detourIn('input', input, layouts.input)}
          pixels={isPicture(input)}
          {...tied('input', inputCell)}
        />
        <Grid
          name={names.indices}
          detail={describeIndices(call)}
          layout={layouts.indices}
          {...tied('indices', indexCell)}
        />
        {result && layouts.result && (
          <Grid
            name="result"
            detail={describeTensor(result)}
            layout={layouts.result}
            detour={detourIn('result', result, layouts.result)}
            pixels={isPicture(result)}
            {...tied('result', (position) => valueCell(result, position, sources.get(position)))}
          />
        )}
      </div>
      {[input, result ?? input].some(isAbridged) && <p class="quiet">{ABRIDGED}</p>}
      {!outdated && notes.length > 0 && (
        <ul class="notes">
          {notes.slice(0, MAX_NOTES).map(({ position, sentence }) => (
            <li key={position}>{sentence}</li>
          ))}
          {notes.length > MAX_NOTES && <li>{notes.length - MAX_NOTES} more are marked above.</li>}
        </ul>
      )}
      {!outdated && result && <Caption text={at && describeCell(call, result, at, touching)} />}
    </>
  );
}
