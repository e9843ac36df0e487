// How much of a model is embedding tables, and the model without them.
import { Activity } from '../common/activity.js';
import { Background } from '../common/background.js';
import { counted, formatBytes, formatShare } from '../common/format.js';
import { useAction } from '../common/task.js';
import { Bar, Download, Notice, Outcome } from '../common/widgets.js';
import type { OpenedFile } from './opening.js';
import type { SplitModel, SplitService } from './split-worker.js';

function Result(props: SplitModel & { size: number }) {
  const { split, skipped, files, tableBytes, external, size } = props;
  return (
    <>
      <div class="meter">
        <p role="status">
          {files ? (
            <>
              <b>{formatShare(tableBytes / size)}</b> of this file is embedding tables that can be
              taken out: {formatBytes(tableBytes)} of {formatBytes(size)}.
            </>
          ) : (
            'This model has no embedding table that can be taken out.'
          )}
        </p>
        {files && <Bar share={tableBytes / size} />}
      </div>
      <ul class="stack quiet splits">
        {split.map(({ table, ids, input }) => (
          <li key={input}>
            <code>{table}</code> is taken out. Look up <code>{ids}</code> in it, and feed the rows
            to the new input <code>{input}</code>.
          </li>
        ))}
        {skipped.map(({ table, reason }) => (
          <li key={table}>
            <code>{table}</code> stays: {reason}.
          </li>
        ))}
      </ul>
      {external > 0 && (
        <Notice>
          The new model still reads {counted(external, 'tensor')} from the original’s external data.
          Keep that data beside it, under the same name.
        </Notice>
      )}
      {files && <Download file={files.model} />}
      {files && <Download file={files.tables} />}
    </>
  );
}

export function Split({ file: { source, version, format, size } }: { file: OpenedFile }) {
  const task = useAction((job) =>
    new Background<SplitService>('tables/split-worker.js').callOnce(job, (service) =>
      service.split(job, { source, version }, format, size),
    ),
  );

  return (
    <section class="card stack" aria-label="Split the model">
      <header>
        <h3>Split the model</h3>
        <p class="quiet">
          Without its embedding tables, a model loads sooner, and the tables can stay on a server.
          This reads all {formatBytes(size)}.
        </p>
      </header>
      <button type="button" onClick={task.start}>
        Find the embedding tables
      </button>
      <Activity task={task} doing="Splitting" />
      <Outcome task={task}>{(result) => <Result {...result} size={size} />}</Outcome>
    </section>
  );
}
