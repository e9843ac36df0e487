// The rows of a tensor that the user names, read as they type.
import { useMemo, useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { TextField } from '../common/fields.js';
import type { Job } from '../common/job.js';
import { useLatest } from '../common/task.js';
import { Outcome } from '../common/widgets.js';
import { HeatMap } from './heat-map.js';
import type { OpenedFile } from './opening.js';
import { firstRows, readRowIds } from './row-ids.js';
import type { Table } from './worker.js';

interface RowLookupProps {
  file: OpenedFile;
  height: number;
  /** Nothing until it is known how to read it. */
  table: Table | undefined;
  /** Called when more of the file may have been read. */
  onRead(): void;
}

export function RowLookup({ file, height, table, onRead }: RowLookupProps) {
  const [text, setText] = useState(() => firstRows(height));
  const { ids, error } = useMemo(() => readRowIds(text, height), [text, height]);
  const lookUp = useMemo(() => {
    if (!ids || !table) return undefined;
    return async (job: Job) => ({
      tensor: table.tensor,
      ...(await file.worker.call((service) => service.lookUp(job, table, ids)).finally(onRead)),
    });
  }, [file, table, ids, onRead]);
  const task = useLatest(lookUp);

  return (
    <>
      <TextField
        label="Rows to look up"
        value={text}
        placeholder="0-7, 42"
        error={error}
        onInput={setText}
      />
      {lookUp && <Activity task={task} doing="Reading the rows" />}
      <Outcome task={task}>{(rows) => <HeatMap words={file.words} {...rows} />}</Outcome>
    </>
  );
}
