// The rows of a table that lie nearest to one of them.
import { useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { submitTo, TextField } from '../common/fields.js';
import { Hits, scoreOf } from '../common/hits.js';
import type { Job } from '../common/job.js';
import { useAction } from '../common/task.js';
import { Outcome } from '../common/widgets.js';
import type { OpenedFile } from './opening.js';
import { firstRow, readRowId } from './row-ids.js';
import type { Table } from './worker.js';

interface NearestRowsProps {
  file: OpenedFile;
  table: Table;
  isBits: boolean;
  onRead(): void;
}

export function NearestRows({ file: { worker, words }, table, isBits, onRead }: NearestRowsProps) {
  const [height, width] = table.tensor.shape;
  const [text, setText] = useState(String(firstRow(height)));
  const { ids: [id] = [], error } = readRowId(text, height);
  const metric = isBits ? 'hamming' : 'cosine';

  async function find(job: Job) {
    const hits = await worker
      .call((service) => service.nearest(job, table, id, metric))
      .finally(onRead);
    const entries = hits.map((hit) => ({
      id: hit.id,
      title: words?.[hit.id] ?? `row ${hit.id}`,
      note: words && `row ${hit.id}`,
      ...scoreOf(metric, hit.score, 8 * width),
    }));
    return { title: words ? `row ${id}, “${words[id]}”` : `row ${id}`, entries };
  }

  const task = useAction(error ? undefined : find);
  return (
    <form class="card stack" aria-label="Find similar rows" onSubmit={submitTo(task.start)}>
      <header>
        <h3>Find similar rows</h3>
        <p class="quiet">
          Reads the whole table, and ranks its rows by{' '}
          {isBits ? 'how many bits differ from one’s' : 'cosine similarity to one'}.
        </p>
      </header>
      <TextField label="Nearest to row" value={text} error={error} onInput={setText}>
        <button type="submit" disabled={!!error}>
          Find
        </button>
      </TextField>
      {!error && <Activity task={task} doing="Searching the table" />}
      <Outcome task={task}>
        {({ title, entries }) =>
          entries.length === 0 ? (
            <p class="quiet">The table has no other row to compare it with.</p>
          ) : (
            <>
              <p role="status">Nearest to {title}:</p>
              <Hits label="Nearest rows" entries={entries} />
            </>
          )
        }
      </Outcome>
    </form>
  );
}
