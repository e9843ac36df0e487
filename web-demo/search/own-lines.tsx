// The user's lines as vectors: in an index, and in a table of each format.
import type { Remote } from 'comlink';
import { useEffect, useMemo } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { download } from '../common/download.js';
import { formatBytes, formatCount, formatPercent } from '../common/format.js';
import type { Job } from '../common/job.js';
import { useKeptChoice } from '../common/kept.js';
import { useLatest, useTask } from '../common/task.js';
import { Download, Problem } from '../common/widgets.js';
import { FORMAT_NAMES, FORMATS, type Format, type TableFormat } from './formats.js';
import type { Model } from './model-picker.js';
import type { Subject } from './search.js';
import { Searching } from './searching.js';
import { openWatched } from './watched-index.js';
import type { SearchService } from './worker.js';

const MAX_AWAITED_LINES = 5000;

export function useOwnLines(model: Model | undefined, text: string) {
  const embedding = useLatest(
    useMemo(() => {
      if (!model) return undefined;
      return async (job: Job) => ({
        model,
        lines: await model.worker.call((service) => service.embedLines(job, text)),
      });
    }, [model, text]),
  );
  const embedded = embedding.status === 'done' ? embedding.value : undefined;
  const building = useLatest(
    useMemo(() => {
      if (!embedded?.lines.lines) return undefined;
      const { worker, name } = embedded.model;
      return async (job: Job) => {
        const file = await worker.call((service) => service.buildIndex(job, name));
        return { of: embedded, file, watched: await openWatched(job, file.value) };
      };
    }, [embedded]),
  );
  useEffect(() => () => building.value?.watched.index.close(), [building.value]);
  const built = building.value?.of === embedded ? building.value : undefined;
  return { embedding, embedded, building, built };
}

type OwnLinesState = ReturnType<typeof useOwnLines>;

function subjectOf(
  embedded: OwnLinesState['embedded'],
  built: OwnLinesState['built'],
  format: Format,
): Subject | undefined {
  if (!embedded) return undefined;
  const { model, lines } = embedded;
  const stored = (store: Subject['store'], storeMilliseconds: number) => ({
    model,
    store,
    own: { ...lines, storeMilliseconds },
  });
  if (format !== 'index') return stored(format, lines.tables[format].milliseconds);
  if (built) return stored(built.watched, built.file.milliseconds);
  // There is no index of nothing, and that of many lines takes too long to wait for.
  const waits = lines.lines > 0 && lines.lines <= MAX_AWAITED_LINES;
  return waits ? undefined : stored('float32', lines.tables.float32.milliseconds);
}

interface FormatsProps {
  bytesOf(format: Format): number | undefined;
  format: Format;
  onChoose(format: Format): void;
}

function Formats({ bytesOf, format, onChoose }: FormatsProps) {
  return (
    <fieldset class="formats" aria-label="Store the lines as">
      {FORMAT_NAMES.map((name) => {
        const bytes = bytesOf(name);
        return (
          <label key={name} title={FORMATS[name]}>
            <input
              type="radio"
              name="format"
              checked={name === format}
              onChange={() => onChoose(name)}
            />
            <code>{name}</code>
            <b>{bytes === undefined ? '…' : formatBytes(bytes)}</b>
          </label>
        );
      })}
    </fieldset>
  );
}

/** The files are made only when they are asked for. */
function TableDownloads({ model, format }: { model: Model; format: TableFormat }) {
  const saving = useTask<void>();
  const button = (what: string, make: (service: Remote<SearchService>) => Promise<File>) => (
    <button
      type="button"
      class="download"
      onClick={() => saving.run(async () => download(await model.worker.call(make)))}
    >
      Download {what}
    </button>
  );
  return (
    <>
      <div class="inline">
        {button('the table', (service) => service.saveTable(format))}
        {button('its lines', (service) => service.saveLines())}
      </div>
      <Problem error={saving.error} />
    </>
  );
}

export function OwnLines(props: OwnLinesState & { query: string }) {
  const { embedding, embedded, building, built, query } = props;
  const [format, setFormat] = useKeptChoice('format', FORMAT_NAMES);
  const isIndex = format === 'index';
  const index = isIndex ? built : undefined;
  const subject = useMemo(() => subjectOf(embedded, index, format), [embedded, index, format]);
  const hasLines = !!embedded?.lines.lines;
  const bytesOf = (name: Format) =>
    name === 'index' ? built?.file.value.size : embedded?.lines.tables[name].value;
  const preparing = !subject && [embedding, building].some(({ status }) => status === 'busy');
  return (
    <>
      <Formats bytesOf={bytesOf} format={format} onChoose={setFormat} />
      <Activity
        task={embedding}
        doing="Embedding the lines"
        formatProgress={({ loaded, total }) => `${formatCount(loaded)} of ${formatCount(total)}`}
        errorInField
      />
      {isIndex && hasLines && (
        <Activity task={building} doing="Building the index" formatProgress={formatPercent} />
      )}
      <Searching subject={subject} preparing={preparing} query={query} />
      {index && <Download file={index.file.value} />}
      {!isIndex && embedded && hasLines && (
        <TableDownloads model={embedded.model} format={format} />
      )}
    </>
  );
}
