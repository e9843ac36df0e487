// The static embedding model in use: the sample, or one that is loaded by name.
import { useEffect, useState } from 'preact/hooks';
import type { ModelSource } from 'wasm-gather/static-embedding';
import { Activity } from '../common/activity.js';
import { hubPage, urlOf } from '../common/address.js';
import { Background } from '../common/background.js';
import { submitTo, TextField } from '../common/fields.js';
import type { Job } from '../common/job.js';
import { sampleUrl } from '../common/sample.js';
import { type Action, type Task, useLatest, useTask } from '../common/task.js';
import type { SearchService } from './worker.js';

export interface Model {
  /** The sample has none. */
  name: string | undefined;
  worker: Background<SearchService>;
}

/** Takes a name, the address of a model's page on the hub, or that of a folder anywhere. */
function sourceOf(text: string): ModelSource {
  if (!/^(https?:|localhost|[\w.-]+\.(co|com|org|net|io)\/|[\w.-]+:\d+\/)/i.test(text))
    return { hub: text };
  const url = urlOf(text);
  const page = hubPage(url);
  return page ? { hub: page.hub, revision: decodeURIComponent(page.revision) } : url.href;
}

/** Each model has a Worker of its own, so that loading one cannot disturb another. */
async function load(job: Job, text?: string): Promise<Model> {
  const source = text === undefined ? undefined : sourceOf(text);
  const worker = new Background<SearchService>('search/worker.js');
  await worker.callOrStop(job, (service) => service.load(job, source ?? sampleUrl()));
  return { name: typeof source === 'object' && 'hub' in source ? source.hub : text, worker };
}

export interface Models {
  sample: Action<Model>;
  named: Task<Model>;
  inUse: Model | undefined;
}

export function useModels(): Models {
  const sample = useLatest(load);
  const named = useTask<Model>();
  useEffect(() => () => named.value?.worker.stop(), [named.value]);
  return { sample, named, inUse: named.value ?? sample.value };
}

export function ModelPicker({ named, inUse }: Models) {
  const [text, setText] = useState('minishlab/potion-base-8M');
  const start = () => named.run((job) => load(job, text.trim()));
  return (
    <form class="card stack" aria-label="Model" onSubmit={submitTo(start)}>
      <header>
        <h3>Model</h3>
        <p class="quiet" role="status" aria-label="Model in use">
          {inUse?.name && <bdi>Using {inUse.name}.</bdi>}
          {inUse &&
            !inUse.name &&
            'Using the small built-in sample, which knows only common English words.'}
        </p>
      </header>
      <TextField
        label="A model2vec model on Hugging Face"
        value={text}
        error={named.error}
        onInput={setText}
      >
        <button type="submit" disabled={!text.trim()}>
          Load
        </button>
      </TextField>
      <Activity task={{ ...named, start }} doing="Loading the model" errorInField />
      {named.value && (
        <button type="button" onClick={named.reset}>
          Back to the sample
        </button>
      )}
    </form>
  );
}
