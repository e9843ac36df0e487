// The rows of a tensor that the user names, read as they type.
import { useMemo, useState } from 'preact/hooks';
import type { ListedTensor } from 'wasm-gather';
import { TextField } from '../common/fields.js';
import { formatList } from '../common/format.js';
import type { Job } from '../common/job.js';
import { useLatest } from '../common/task.js';
import { Activity, Outcome } from '../common/widgets.js';
import { HeatMap } from './heat-map.js';
import type { OpenedFile } from './opening.js';
import { firstRows, readRowIds } from './row-ids.js';

export interface ReadingProps {
  file: OpenedFile;
  tensor: ListedTensor;
  /** Called when more of the file may have been read. */
  onRead(): void;
}

export function RowLookup({ file, tensor, onRead }: ReadingProps) {
  const [height] = tensor.shape;
  const [text, setText] = useState(() => firstRows(height));
  const { ids, error } = useMemo(() => readRowIds(text, height), [text, height]);
  const lookUp = useMemo(() => {
    if (!ids) return undefined;
    return (job: Job) =>
      file.worker
        .call((service) => service.lookUp(job, file.handle, tensor.name, ids))
        .finally(onRead);
  }, [file, tensor, ids, onRead]);
  const task = useLatest(lookUp);

  return (
    <section class="card stack" aria-label="Look up rows">
      <h3 class="file-name">
        <bdi>{tensor.name || '(no name)'}</bdi>{' '}
        <small>
          {tensor.dtype} {formatList(tensor.shape)}
        </small>
      </h3>
      <TextField
        label="Rows to look up"
        value={text}
        placeholder="0-7, 42"
        error={error}
        onInput={setText}
      />
      {ids && <Activity task={task} doing="Reading the rows" />}
      <Outcome task={task}>{(rows) => <HeatMap tensor={tensor} {...rows} />}</Outcome>
    </section>
  );
}
