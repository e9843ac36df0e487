// A tensor as tables of cells, one table for each matrix in it.
import type { CSSProperties, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatList } from '../common/format.js';
import { reveal } from '../common/reveal.js';
import { type Layout, type Line, type Matrix, rowsOf } from './layout.js';

export interface Cell {
  text: string;
  /** Small text after the value. */
  mark?: string;
  /** Class names. */
  states: Record<string, boolean | undefined>;
  style?: CSSProperties;
}

/** A tap gives a cell the focus, as the keyboard does. */
export type Pointer = 'mouse' | 'focus';

interface GridProps {
  name: string;
  detail: string;
  layout: Layout;
  /** Is drawn for now in place of `layout`, and in its room, so that no other grid moves. */
  detour?: Layout;
  /** Draws cells small and bare. */
  pixels?: boolean;
  cellAt(position: number): Cell;
  /** The cell that is pointed at, if it is in this grid. */
  pointed: number | undefined;
  onPoint(position: number, by: Pointer): void;
  onMouseLeave(): void;
}

/** The position that an arrow key leads to, going on from one matrix into the next. */
function step(rows: number[][], position: number, key: string): number | undefined {
  const row = rows.findIndex((cells) => cells.includes(position));
  const column = rows[row].indexOf(position);
  const inRow = (cells: number[] | undefined) => cells?.[column] ?? cells?.at(-1);
  const moves: Record<string, number | undefined> = {
    ArrowLeft: rows[row][column - 1] ?? rows[row - 1]?.at(-1),
    ArrowRight: rows[row][column + 1] ?? rows[row + 1]?.[0],
    ArrowUp: inRow(rows[row - 1]),
    ArrowDown: inRow(rows[row + 1]),
  };
  return key in moves ? (moves[key] ?? position) : undefined;
}

const classOf = (states: Cell['states']): string =>
  Object.keys(states)
    .filter((state) => states[state])
    .join(' ');

const gap = (dots: string) => <th class="gap">{dots}</th>;

/** Draws rows or columns, with a mark wherever some are left out. */
function withGaps<L extends Line>(lines: L[], mark: VNode, draw: (line: L, i: number) => VNode) {
  return lines.flatMap((line, i) => (line.afterGap ? [mark, draw(line, i)] : draw(line, i)));
}

export function Grid(props: GridProps) {
  const { name, detail, layout, detour, pixels, cellAt, pointed, onPoint, onMouseLeave } = props;
  const { rank, matrices } = detour ?? layout;
  const box = useRef<HTMLDivElement>(null);
  // Until this render is applied, the box still has the size that it is to keep.
  const room = detour && box.current?.getBoundingClientRect();
  // A new call brings into sight a cell that it reads, and pointing elsewhere one that is tied.
  useLayoutEffect(() => {
    if (layout.matrices.length > 0) reveal(box.current, 'td:not(.unread)');
  }, [layout]);
  useLayoutEffect(() => {
    if (pointed === undefined) reveal(box.current, '.lit');
  });

  function moveFocus(event: KeyboardEvent, position: number) {
    const rows = rowsOf(detour ?? layout);
    const next = step(rows, position, event.key);
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    box.current?.querySelectorAll('td')[rows.flat().indexOf(next)]?.focus();
  }

  function drawCell(position: number) {
    const { text, mark, states, style } = cellAt(position);
    return (
      <td
        key={position}
        class={classOf({ ...states, pointed: position === pointed })}
        style={style}
        tabIndex={position === (pointed ?? 0) ? 0 : -1}
        // Not on entering, which also happens when a cell is scrolled under a mouse at rest.
        onPointerMove={({ pointerType }) => pointerType === 'mouse' && onPoint(position, 'mouse')}
        onFocus={() => onPoint(position, 'focus')}
        onKeyDown={(event) => moveFocus(event, position)}
      >
        {!pixels && text}
        {mark && <small>{mark}</small>}
      </td>
    );
  }

  function drawMatrix({ path, columns, rows }: Matrix) {
    return (
      <table key={path.join()}>
        {path.length > 0 && <caption>{formatList([...path, ':', ':'])}</caption>}
        {!pixels && rank > 0 && (
          <thead>
            <tr>
              {rank > 1 && <th />}
              {withGaps(columns, gap('⋯'), ({ index }) => (
                <th key={index} scope="col">
                  {index}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {withGaps(rows, <tr>{gap('⋮')}</tr>, ({ index, cells }) => (
            <tr key={index}>
              {!pixels && rank > 1 && <th scope="row">{index}</th>}
              {withGaps(columns.slice(0, cells.length), gap('⋯'), (_, i) => drawCell(cells[i]))}
            </tr>
          ))}
        </tbody>
      </table>
    );
  }

  return (
    <figure class={pixels ? 'grid pixels' : 'grid'} aria-label={name}>
      <figcaption>
        <b>{name}</b> <span>{detail}</span>
      </figcaption>
      <div
        ref={box}
        class="matrices"
        style={room && { width: `${room.width}px`, height: `${room.height}px` }}
        onPointerLeave={onMouseLeave}
      >
        {matrices.length === 0 ? <p class="placeholder">No cells</p> : matrices.map(drawMatrix)}
      </div>
    </figure>
  );
}
