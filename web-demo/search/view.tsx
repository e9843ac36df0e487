// Search: lines of text, ranked by meaning as the user types.
import { useEffect, useRef } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { TextField } from '../common/fields.js';
import { counted, formatBytes } from '../common/format.js';
import { useKept, useKeptChoice } from '../common/kept.js';
import { Opener, useOpening } from '../common/opener.js';
import { sampleUrl } from '../common/sample.js';
import { nameOf } from '../common/source.js';
import { useLatest } from '../common/task.js';
import { useLines } from './attachments.js';
import { EXAMPLE_QUERY } from './example.js';
import { IndexFile, openOwnIndex, openSampleIndex, SAMPLE_INDEX } from './index-file.js';
import { Lines } from './lines.js';
import { ModelPicker, useModels } from './model-picker.js';
import { OwnLines, useOwnLines } from './own-lines.js';
import type { WatchedIndex } from './watched-index.js';

const COLLECTIONS = {
  lines: 'Your lines',
  sample: 'A whole dictionary',
  file: 'An index file',
};
const COLLECTION_NAMES = Object.keys(COLLECTIONS) as (keyof typeof COLLECTIONS)[];

function AboutSample({ watched }: { watched: WatchedIndex | undefined }) {
  return (
    <section class="card stack about-sample" aria-label="About the dictionary">
      <h3>A search is three gathers</h3>
      <p>
        The dictionary is one static file, and no server searches it. Its rows are clustered into
        lists. This page gathers the lists nearest your query, then the rows that look best in them,
        and then the text of the winners. The marks show where those lie in the file.
      </p>
      <p>More effort gathers more lists, and misses fewer of the best rows.</p>
      {watched && typeof watched.source !== 'string' && (
        <p class="notice" role="note">
          This host does not serve ranges, so all {formatBytes(watched.index.size)} were downloaded.
          The marks show what a search reads of that copy.
        </p>
      )}
      <p class="quiet">
        The definitions are from Princeton University’s WordNet, under{' '}
        <a href={sampleUrl('wordnet-licence.txt')}>its licence</a>, and the vectors from the small
        sample model. You can{' '}
        <a href={sampleUrl(SAMPLE_INDEX)} download>
          download the index
        </a>
        .
      </p>
    </section>
  );
}

function AboutFile({ watched: { index, source } }: { watched: WatchedIndex }) {
  return (
    <p class="file-name" role="status" aria-label="Index">
      <bdi>{nameOf(source)}</bdi>{' '}
      <small>
        {counted(index.rows, 'row')} of {counted(index.width, 'number')}
      </small>
    </p>
  );
}

interface SearchViewProps {
  droppedTexts: File[] | undefined;
  droppedIndex: File[] | undefined;
}

export function SearchView({ droppedTexts, droppedIndex }: SearchViewProps) {
  const [collection, setCollection] = useKeptChoice('collection', COLLECTION_NAMES);
  const [query, setQuery] = useKept('query', EXAMPLE_QUERY);
  const models = useModels();
  const lines = useLines();
  const own = useOwnLines(models.inUse, lines.text);
  const file = useOpening('index URL', droppedIndex, openOwnIndex);
  // The sample is opened when it is first chosen, and then stays open.
  const wantsSample = useRef(false);
  wantsSample.current ||= collection === 'sample';
  const sample = useLatest(wantsSample.current ? openSampleIndex : undefined);
  useEffect(() => () => file.value?.index.close(), [file.value]);
  useEffect(() => droppedTexts && setCollection('lines'), [droppedTexts, setCollection]);
  useEffect(() => droppedIndex && setCollection('file'), [droppedIndex, setCollection]);
  const watched = { lines: undefined, sample: sample.value, file: file.value }[collection];

  return (
    <>
      <fieldset class="segments prose" aria-label="What to search">
        {COLLECTION_NAMES.map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === collection}
            onClick={() => setCollection(name)}
          >
            {COLLECTIONS[name]}
          </button>
        ))}
      </fieldset>
      {collection === 'file' && (
        <section class="card stack" aria-label="Open an index">
          <Opener
            opening={file}
            extensions={['.safetensors']}
            exampleUrl="https://…/index.safetensors"
          />
        </section>
      )}
      <div class="columns">
        <section class="card stack" aria-label="Search">
          {collection === 'file' && watched && <AboutFile watched={watched} />}
          <TextField label="Search for" kind="prose" value={query} onInput={setQuery} />
          <Activity task={models.sample} doing="Loading the sample model" />
          {collection === 'lines' && models.inUse && <OwnLines {...own} query={query} />}
          {collection === 'sample' && <Activity task={sample} doing="Opening the index" />}
          {watched && <IndexFile watched={watched} models={models} query={query} />}
          {collection === 'file' && !watched && (
            <p class="placeholder">
              Open an index that this page, <code>buildIndex</code> or the command has built.
            </p>
          )}
        </section>
        <div class="stack">
          <div hidden={collection !== 'lines'}>
            <Lines {...lines} dropped={droppedTexts} error={own.embedding.error} />
          </div>
          {collection === 'sample' ? (
            <AboutSample watched={watched} />
          ) : (
            <ModelPicker {...models} />
          )}
        </div>
      </div>
    </>
  );
}
