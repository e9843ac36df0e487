// The rows of a table that lie nearest to one of them.
import { useState } from 'preact/hooks';
import { submitTo, TextField } from '../common/fields.js';
import { Hits } from '../common/hits.js';
import { useTask } from '../common/task.js';
import { Activity, Outcome } from '../common/widgets.js';
import { firstRow, readRowIds } from './row-ids.js';
import type { ReadingProps } from './row-lookup.js';
import type { Neighbours, Row } from './worker.js';

const titleOf = ({ id, word }: Row): string => (word ? `row ${id}, “${word}”` : `row ${id}`);

function Found({ row, others }: Neighbours) {
  if (others.length === 0) return <p class="quiet">The table has no other row.</p>;
  const entries = others.map(({ id, word, score }) => ({
    id,
    title: word ?? `row ${id}`,
    note: word && `row ${id}`,
    share: score,
    score: score.toFixed(2),
  }));
  return (
    <>
      <p role="status">Nearest to {titleOf(row)}:</p>
      <Hits label="Nearest rows" entries={entries} />
    </>
  );
}

export function NearestRows({ file, tensor, onRead }: ReadingProps) {
  const [height] = tensor.shape;
  const [text, setText] = useState(String(firstRow(height)));
  const task = useTask<Neighbours>();
  const { ids: [id] = [], error } = /^\s*\d+\s*$/.test(text)
    ? readRowIds(text, height)
    : { error: new Error('Give one row number.') };

  function find() {
    if (id === undefined) return;
    task.run((job) =>
      file.worker
        .call((service) => service.nearest(job, file.handle, tensor.name, id))
        .finally(onRead),
    );
  }

  return (
    <form class="card stack" aria-label="Find similar rows" onSubmit={submitTo(find)}>
      <header>
        <h3>Find similar rows</h3>
        <p class="quiet">Reads the whole table, and ranks its rows by cosine similarity to one.</p>
      </header>
      <TextField label="Nearest to row" value={text} error={error} onInput={setText}>
        <button type="submit" disabled={id === undefined}>
          Find
        </button>
      </TextField>
      <Activity task={task} doing="Searching the table" />
      <Outcome task={task}>{(found) => <Found {...found} />}</Outcome>
    </form>
  );
}
