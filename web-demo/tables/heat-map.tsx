// Rows as strips of colour, with the values of one column beside them.
import { useMemo, useState } from 'preact/hooks';
import type { ListedTensor } from 'wasm-gather';
import { formatCount, formatValue } from '../common/format.js';
import { coordinatesAt } from '../common/shape.js';
import { Strip } from './strip.js';
import type { Rows } from './worker.js';

/** With more, a phone has no room to give each column a band. */
const MANY_COLUMNS = 64;

function largestMagnitude(rows: Rows['rows']): number {
  let largest = 0;
  for (const { values } of rows) {
    for (const value of Array.from(values, Number)) {
      if (Number.isFinite(value)) largest = Math.max(largest, Math.abs(value));
    }
  }
  return largest;
}

function columnName({ dtype, shape }: ListedTensor, column: number): string {
  const place = (element: number) => `col ${coordinatesAt(shape.slice(1), element).join(', ')}`;
  if (dtype !== 'complex64') return place(column);
  return `${place(column >> 1)} ${column % 2 ? 'imag' : 'real'}`;
}

interface HeatMapProps extends Rows {
  tensor: ListedTensor;
  words: string[] | undefined;
}

export function HeatMap({ tensor, words, rows, width }: HeatMapProps) {
  const columns = rows[0].values.length;
  const [column, setColumn] = useState(0);
  const limit = useMemo(() => largestMagnitude(rows), [rows]);
  if (columns === 0) return <p class="placeholder">These rows hold no values.</p>;

  return (
    <div class="heat-map" style={{ '--column': column, '--columns': columns }}>
      <table aria-label={`Rows of ${tensor.name}`}>
        <thead>
          <tr>
            <th scope="col">row</th>
            <td class="wide">
              <input
                type="range"
                aria-label="Column"
                max={columns - 1}
                value={column}
                onInput={(event) => setColumn(event.currentTarget.valueAsNumber)}
              />
            </td>
            <th scope="col">{columnName(tensor, column)}</th>
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([place, { id, values }]) => (
            <tr key={place}>
              <th scope="row">
                {words && <span class="word">{words[id]} </span>}
                {id}
              </th>
              <td class="strip">
                <Strip values={values} limit={limit} onPoint={setColumn} />
              </td>
              <td class="value">{formatValue(values[column])}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="scale">
        {formatValue(-limit, 3)} <span /> {formatValue(limit, 3)}
      </p>
      <p class="quiet">
        {tensor.dtype === 'complex64' && 'Each number is two bands: its real and imaginary parts. '}
        {width > columns &&
          `These are the first ${formatCount(columns)} of ${formatCount(width)} values. `}
        {columns > MANY_COLUMNS && 'Where columns share a band, it shows the largest in magnitude.'}
      </p>
    </div>
  );
}
