// Searching an index that came as a file: the sample, or one of the user's.
import { useMemo } from 'preact/hooks';
import { bodyOf, request } from '../common/fetching.js';
import type { Job } from '../common/job.js';
import { sampleUrl } from '../common/sample.js';
import type { Source } from '../common/source.js';
import { Notice, Problem } from '../common/widgets.js';
import { type Model, type Models, SAMPLE_MODEL } from './model-picker.js';
import { Searching } from './searching.js';
import { openWatched, type WatchedIndex } from './watched-index.js';

export const SAMPLE_INDEX = 'wordnet.safetensors';

/** A host that ignores Range answers with the whole file, which is then searched in its place. */
export async function openSampleIndex(job: Job): Promise<WatchedIndex> {
  const [url, what] = [sampleUrl(SAMPLE_INDEX), 'The sample index'];
  const reply = await request(url, what, { headers: { range: 'bytes=0-0' }, signal: job.signal });
  const body = await bodyOf(job, reply, what);
  return openWatched(job, reply.status === 206 ? url : new File([body], SAMPLE_INDEX));
}

export async function openOwnIndex(job: Job, sources: Source[]): Promise<WatchedIndex> {
  if (sources.length > 1) throw new Error('Choose one index at a time.');
  return openWatched(job, sources[0]);
}

/** An index may name its model without the owner or folder. */
const isCalled = ({ name }: Model, made: string): boolean =>
  `/${name}`.replace(/\/$/, '').endsWith(`/${made}`.replace(/\/$/, ''));

/** A query means nothing to an index of another model's vectors. */
function Mismatch({ watched: { index }, model }: { watched: WatchedIndex; model: Model }) {
  const made: string | undefined = index.metadata.model;
  const advice = made ? `It was made with “${made}”. Load that` : 'Load the model that made it';
  if (index.width !== model.dim) {
    const widths = `This index holds vectors of ${index.width} numbers, and the model’s have ${model.dim}`;
    return <Problem error={new Error(`${widths}. ${advice} under “Model”.`)} />;
  }
  if (made && isCalled(model, made)) return null;
  return (
    <Notice>
      These matches mean nothing unless the index was made with the model in use. {advice} under
      “Model”, if that is another.
    </Notice>
  );
}

interface IndexFileProps {
  watched: WatchedIndex;
  models: Models;
  query: string;
}

export function IndexFile({ watched, models, query }: IndexFileProps) {
  const { metadata, width } = watched.index;
  const model = metadata.model === SAMPLE_MODEL ? models.sample.value : models.inUse;
  const subject = useMemo(
    () => (model?.dim === width ? { model, store: watched } : undefined),
    [model, width, watched],
  );
  return (
    <>
      {model !== models.inUse && (
        <p class="quiet">This index was made with the sample model, so its queries are too.</p>
      )}
      {model && <Mismatch watched={watched} model={model} />}
      <Searching key={watched} subject={subject} preparing={false} query={query} />
    </>
  );
}
