// A smaller copy of a table, to download.
import { useState } from 'preact/hooks';
import type { ListedTensor } from 'wasm-gather';
import { Background } from '../common/background.js';
import { SelectField, submitTo } from '../common/fields.js';
import { formatBytes, formatShare, formatValue } from '../common/format.js';
import { useTask } from '../common/task.js';
import { Activity, Download, Figures, Outcome } from '../common/widgets.js';
import type { OpenedFile } from './opening.js';
import type { Quantised, QuantiseService } from './quantise-worker.js';
import { TARGETS, type Target } from './targets.js';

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

export function Quantise({ file, tensor }: { file: OpenedFile; tensor: ListedTensor }) {
  const [target, setTarget] = useState<Target>(tensor.dtype?.startsWith('float') ? 'int8' : 'int4');
  const task = useTask<Quantised>();

  const start = () =>
    task.run((job) =>
      new Background<QuantiseService>('tables/quantise-worker.js').callOnce(job, (service) =>
        service.quantise(job, file.source, tensor.name, target),
      ),
    );

  function choose(chosen: string) {
    task.reset();
    setTarget(chosen as Target);
  }

  return (
    <form class="card stack" aria-label="Make it smaller" onSubmit={submitTo(start)}>
      <header>
        <h3>Make it smaller</h3>
        <p class="quiet">Reads the whole table, stores it in fewer bits, and measures the loss.</p>
      </header>
      <SelectField label="Store as" value={target} choices={Object.keys(TARGETS)} onInput={choose}>
        <button type="submit">Quantise</button>
      </SelectField>
      <Activity task={task} doing="Quantising" />
      <Outcome task={task}>{(result) => <Result {...result} />}</Outcome>
    </form>
  );
}
