// What can be done with the chosen tensor, once it is known how to read it.
import { useCallback, useState } from 'preact/hooks';
import type { ListedTensor } from 'wasm-gather';
import { Activity } from '../common/activity.js';
import { formatList } from '../common/format.js';
import type { Job } from '../common/job.js';
import { useLatest } from '../common/task.js';
import { declarationOf, firstLayout, LayoutFields, mayBeCodes } from './layout.js';
import { NearestRows } from './nearest-rows.js';
import type { OpenedFile } from './opening.js';
import { Quantise } from './quantise.js';
import { RowLookup } from './row-lookup.js';

interface TableToolsProps {
  file: OpenedFile;
  tensor: ListedTensor;
  onRead(): void;
}

export function TableTools({ file, tensor, onRead }: TableToolsProps) {
  const [layout, setLayout] = useState(() => firstLayout(file));
  const describe = useCallback(
    (job: Job) => {
      const id = { handle: file.handle, name: tensor.name, declaration: declarationOf(layout) };
      return file.worker.call((service) => service.describe(job, id)).finally(onRead);
    },
    [file, tensor, layout, onRead],
  );
  const describing = useLatest(describe);
  const table = describing.status === 'done' ? describing.value : undefined;
  const { dtype, shape } = table?.tensor ?? tensor;
  const isUnclear = table?.isRaw === true && !layout.values;
  const isBits = table?.isRaw === true && layout.values === 'packed bits';

  return (
    <div class="stack">
      <section class="card stack" aria-label="Look up rows">
        <h3 class="file-name">
          <bdi>{tensor.name || '(no name)'}</bdi>{' '}
          <small>
            {dtype} {formatList(shape)}
          </small>
        </h3>
        {mayBeCodes(tensor) && (
          <LayoutFields
            file={file}
            tensor={tensor}
            layout={layout}
            needed={isUnclear || describing.status === 'failed'}
            onApply={setLayout}
          />
        )}
        <Activity task={describing} doing="Reading the table" />
        <RowLookup file={file} height={tensor.shape[0]} table={table} onRead={onRead} />
      </section>
      {isUnclear && shape.length === 2 && (
        <p class="card quiet">
          These integers have no scale, so they may be numbers, packed bits or narrower codes. To
          search or quantise them, say which under “How it is stored”.
        </p>
      )}
      {table && !isUnclear && shape.length === 2 && (
        <div class="tools" key={table}>
          <NearestRows file={file} table={table} isBits={isBits} onRead={onRead} />
          {!isBits && <Quantise file={file} table={table} />}
        </div>
      )}
    </div>
  );
}
