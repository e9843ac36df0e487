// A smaller copy of a table, to download.
import { useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { Background } from '../common/background.js';
import { SelectField, submitTo } from '../common/fields.js';
import { formatBytes, formatShare, formatValue } from '../common/format.js';
import { useAction } from '../common/task.js';
import { Download, Figures, Outcome } from '../common/widgets.js';
import type { OpenedFile } from './opening.js';
import type { Quantised, QuantiseService } from './quantise-worker.js';
import type { Target } from './targets.js';
import type { Table } from './worker.js';

function Result({ file, bytesBefore, bytesAfter, error, recall }: Quantised) {
  const figures = {
    'Size before': formatBytes(bytesBefore),
    'Size after': formatBytes(bytesAfter),
    'Relative error': error && formatShare(error.relative),
    'Largest error': error && formatValue(error.largest, 3),
    'Neighbours kept': recall === undefined ? undefined : formatShare(recall),
  };
  return (
    <>
      <Figures label="Size and error" of={figures} />
      <p class="quiet">
        {error
          ? 'The relative error is the root mean square of all changes, over that of all values. '
          : 'Bits keep only each value’s sign. '}
        {recall !== undefined && 'Neighbours are the 10 nearest rows of 16 evenly spaced ones.'}
      </p>
      <Download file={file} />
    </>
  );
}

export function Quantise({ file: { source, version }, table }: { file: OpenedFile; table: Table }) {
  const { name, declaration, smallerAs } = table;
  const [target, setTarget] = useState(smallerAs[0]);
  const task = useAction((job) =>
    new Background<QuantiseService>('tables/quantise-worker.js').callOnce(job, (service) =>
      service.quantise(job, { source, version, name, declaration }, target),
    ),
  );
  if (!target) return <p class="card quiet">No type would make this table smaller.</p>;

  function choose(chosen: string) {
    task.reset();
    setTarget(chosen as Target);
  }

  return (
    <form class="card stack" aria-label="Make it smaller" onSubmit={submitTo(task.start)}>
      <header>
        <h3>Make it smaller</h3>
        <p class="quiet">Reads the whole table, stores it in fewer bits, and measures the loss.</p>
      </header>
      <SelectField label="Store as" value={target} choices={smallerAs} onInput={choose}>
        <button type="submit">Quantise</button>
      </SelectField>
      <Activity task={task} doing="Quantising" />
      <Outcome task={task}>{(result) => <Result {...result} />}</Outcome>
    </form>
  );
}
