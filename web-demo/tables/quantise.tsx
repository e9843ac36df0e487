// A smaller copy of a table, to download.
import { useCallback, useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { Background } from '../common/background.js';
import { SelectField, submitTo } from '../common/fields.js';
import { formatBytes, formatShare, formatValue } from '../common/format.js';
import type { Job } from '../common/job.js';
import { useAction, useLatest } from '../common/task.js';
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

interface QuantiseProps {
  file: OpenedFile;
  table: Table;
}

function Choice({ file, table, targets }: QuantiseProps & { targets: Target[] }) {
  const [target, setTarget] = useState(targets[0]);
  const { source, version } = file;
  const { name, declaration } = table;
  const task = useAction((job) =>
    new Background<QuantiseService>('tables/quantise-worker.js').callOnce(job, (service) =>
      service.quantise(job, { source, version, name, declaration }, target),
    ),
  );
  if (!target) return <p class="quiet">No type would make this table smaller.</p>;

  function choose(chosen: string) {
    task.reset();
    setTarget(chosen as Target);
  }

  return (
    <form class="stack" onSubmit={submitTo(task.start)}>
      <SelectField label="Store as" value={target} choices={targets} onInput={choose}>
        <button type="submit">Quantise</button>
      </SelectField>
      <Activity task={task} doing="Quantising" />
      <Outcome task={task}>{(result) => <Result {...result} />}</Outcome>
    </form>
  );
}

export function Quantise({ file, table }: QuantiseProps) {
  const sizing = useLatest(
    useCallback(
      (job: Job) => file.worker.call((service) => service.smallerTargets(job, table)),
      [file, table],
    ),
  );
  return (
    <section class="card stack" aria-label="Make it smaller">
      <header>
        <h3>Make it smaller</h3>
        <p class="quiet">Reads the whole table, stores it in fewer bits, and measures the loss.</p>
      </header>
      <Activity task={sizing} doing="Measuring a row" />
      {sizing.value && <Choice file={file} table={table} targets={sizing.value} />}
    </section>
  );
}
