// The static embedding model in use: the sample, or one that is loaded by name or URL.
import { useEffect } from 'preact/hooks';
import type { ModelSource } from 'wasm-gather/static-embedding';
import { Activity } from '../common/activity.js';
import { hubPage, urlOf } from '../common/address.js';
import { type Addressed, useAddressed } from '../common/addressed.js';
import { Background } from '../common/background.js';
import { submitTo, TextField } from '../common/fields.js';
import type { Job } from '../common/job.js';
import { sampleUrl } from '../common/sample.js';
import { type Action, useLatest } from '../common/task.js';
import { FleetingButton } from '../common/widgets.js';
import type { SearchService } from './worker.js';

/** What an index calls the sample, in its metadata. scripts/index-wordnet.mjs does so too. */
export const SAMPLE_MODEL = 'wasm-gather sample';

export interface Model {
  /** It goes into an index, and so has no part of a URL that may be secret. */
  name: string;
  dim: number;
  worker: Background<SearchService>;
}

/** At most an owner and a name, of which the first does not look like a host. */
const HUB_NAME = /^(?!localhost\/|[\w.-]+\.(co|com|org|net|io)\/)\w[\w.-]*(\/[\w.-]+)?$/i;

/** Takes a name, the address of a model's page on the hub, or that of a folder anywhere. */
function sourceOf(text: string): { source: ModelSource; name: string } {
  if (HUB_NAME.test(text)) return { source: { hub: text }, name: text };
  const url = urlOf(text);
  const page = hubPage(url);
  if (!page) return { source: url.href, name: url.origin + url.pathname };
  return { source: { hub: page.hub, revision: decodeURIComponent(page.revision) }, name: page.hub };
}

/** Each model has a Worker of its own, so that loading one cannot disturb another. */
async function load(job: Job, source: ModelSource, name: string): Promise<Model> {
  const worker = new Background<SearchService>('search/worker.js');
  const dim = await worker.callOrStop(job, (service) => service.load(job, source));
  return { name, dim, worker };
}

const loadSample = (job: Job) => load(job, sampleUrl(), SAMPLE_MODEL);

async function loadNamed(job: Job, text: string): Promise<Model> {
  const { source, name } = sourceOf(text);
  return load(job, source, name);
}

export interface Models {
  sample: Action<Model>;
  named: Addressed<Model>;
  inUse: Model | undefined;
}

export function useModels(): Models {
  const sample = useLatest(loadSample);
  const named = useAddressed('model', 'minishlab/potion-base-8M', loadNamed);
  useEffect(() => () => named.value?.worker.stop(), [named.value]);
  return { sample, named, inUse: named.value ?? sample.value };
}

export function ModelPicker({ named, inUse }: Models) {
  return (
    <form class="card stack" aria-label="Model" onSubmit={submitTo(named.start)}>
      <header>
        <h3>Model</h3>
        <p class="quiet" role="status" aria-label="Model in use">
          {named.value && <bdi>Using {named.value.name}.</bdi>}
          {inUse &&
            !named.value &&
            'Using the small built-in sample, which knows only common English words.'}
        </p>
      </header>
      <TextField
        label="A model2vec model’s name on Hugging Face, or its folder’s URL"
        value={named.address}
        error={named.error}
        onInput={named.setAddress}
      >
        <button type="submit" disabled={!named.address.trim()}>
          Load
        </button>
      </TextField>
      <Activity task={named} doing="Loading the model" errorInField />
      {named.value && <FleetingButton onClick={named.reset}>Back to the sample</FleetingButton>}
    </form>
  );
}
