// Search: the user's own lines, ranked by meaning as they type.
import type { Remote } from 'comlink';
import { useMemo, useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { download } from '../common/download.js';
import { TextField } from '../common/fields.js';
import { formatBytes, formatCount } from '../common/format.js';
import type { Job } from '../common/job.js';
import { useKept } from '../common/kept.js';
import { useLatest, useTask } from '../common/task.js';
import { Outcome, Problem } from '../common/widgets.js';
import { EXAMPLE_QUERY } from './example.js';
import { FORMAT_NAMES, FORMATS, type Format } from './formats.js';
import { Lines, useLines } from './lines.js';
import { type Model, ModelPicker, useModels } from './model-picker.js';
import { Results } from './results.js';
import type { Indexed, SearchService } from './worker.js';

/** Lines that a model's Worker has embedded. */
type Index = Indexed & Pick<Model, 'worker'>;

interface FormatsProps {
  index: Index | undefined;
  format: Format;
  onChoose(format: Format): void;
}

function Formats({ index, format, onChoose }: FormatsProps) {
  return (
    <fieldset class="formats">
      <legend>Store the index as</legend>
      {FORMAT_NAMES.map((name) => (
        <label key={name}>
          <input
            type="radio"
            name="format"
            checked={name === format}
            onChange={() => onChoose(name)}
          />
          <code>{name}</code>
          <b>{index ? formatBytes(index.indexes[name].bytes) : '…'}</b>
          <small>{FORMATS[name]}</small>
        </label>
      ))}
    </fieldset>
  );
}

/** The files are made only when they are asked for. */
function Downloads({ index, format }: Omit<FormatsProps, 'onChoose'>) {
  const saving = useTask<void>();
  const save = (make: (service: Remote<SearchService>) => Promise<File>) => () =>
    index && saving.run(async () => download(await index.worker.call(make)));
  const disabled = !index?.lines;
  return (
    <>
      <div class="inline">
        <button
          type="button"
          class="download"
          disabled={disabled}
          onClick={save((service) => service.saveIndex(format))}
        >
          Download the index
        </button>
        <button
          type="button"
          class="download"
          disabled={disabled}
          onClick={save((service) => service.saveLines())}
        >
          Download its lines
        </button>
      </div>
      <Problem error={saving.error} />
    </>
  );
}

function useSearch(model: Model | undefined, text: string, format: Format, query: string) {
  const indexing = useLatest(
    useMemo(() => {
      if (!model) return undefined;
      const { worker } = model;
      return async (job: Job): Promise<Index> => ({
        ...(await worker.call((service) => service.index(job, text))),
        worker,
      });
    }, [model, text]),
  );
  const index = indexing.status === 'done' ? indexing.value : undefined;
  const searching = useLatest(
    useMemo(() => {
      if (!index) return undefined;
      return async (job: Job) => ({
        indexed: index,
        ranking: await index.worker.call((service) => service.search(job, format, query)),
      });
    }, [index, format, query]),
  );
  // The last matches stay, as out of date, while new lines are embedded.
  const waiting = searching.status === 'cancelled' && (index || indexing.status === 'busy');
  return {
    indexing,
    index,
    searching: waiting ? { ...searching, status: 'busy' as const } : searching,
  };
}

export function SearchView({ dropped }: { dropped: File[] | undefined }) {
  const models = useModels();
  const lines = useLines();
  const [query, setQuery] = useKept('query', EXAMPLE_QUERY);
  const [format, setFormat] = useState<Format>('float32');
  const { indexing, index, searching } = useSearch(models.inUse, lines.text, format, query);

  return (
    <div class="columns">
      <section class="card stack" aria-label="Search">
        <TextField label="Search for" kind="prose" value={query} onInput={setQuery} />
        <Formats index={index} format={format} onChoose={setFormat} />
        {models.inUse ? (
          <Activity
            task={indexing}
            doing="Embedding the lines"
            formatProgress={({ loaded }) => formatCount(loaded)}
            errorInField
          />
        ) : (
          <Activity task={models.sample} doing="Loading the sample model" />
        )}
        <Problem error={searching.error} />
        <Outcome task={searching}>{(found) => <Results {...found} />}</Outcome>
        <Downloads index={index} format={format} />
      </section>
      <div class="stack">
        <Lines {...lines} dropped={dropped} error={indexing.error} />
        <ModelPicker {...models} />
      </div>
    </div>
  );
}
