// Opening some files, in a Worker of their own.
import { Background } from '../common/background.js';
import { EMPTY_FOLDER, TABLE_EXTENSIONS } from '../common/drop.js';
import { bodyOf, request } from '../common/fetching.js';
import type { Job } from '../common/job.js';
import { sampleUrl } from '../common/sample.js';
import { nameOf, type Source } from '../common/source.js';
import type { Listing, TablesService } from './worker.js';

export interface OpenedFile extends Listing {
  worker: Background<TablesService>;
  /** The word that each row stands for, which is known only in the sample. */
  words?: string[];
}

export interface Opened {
  worker: Background<TablesService>;
  /** At least one. */
  files: OpenedFile[];
  /** Of the files that were not opened. */
  error: Error | undefined;
}

function refuseFolder(source: Source): void {
  if (typeof source === 'string' || source.type !== EMPTY_FOLDER) return;
  throw new Error(`it is a folder with no ${TABLE_EXTENSIONS.join(', ')} file directly in it`);
}

/** Fails only if none of them can be opened. */
export function openAll(job: Job, sources: Source[]): Promise<Opened> {
  const worker = new Background<TablesService>('tables/worker.js');
  return worker.callOrStop(job, async (service) => {
    const files: OpenedFile[] = [];
    const failures: string[] = [];
    for (const source of sources) {
      try {
        refuseFolder(source);
        files.push({ ...(await service.open(source)), worker });
      } catch (cause) {
        failures.push(`${nameOf(source)} was not opened: ${(cause as Error).message}`);
      }
    }
    const error = failures.length > 0 ? new Error(failures.join('\n')) : undefined;
    if (files.length === 0) throw error;
    return { worker, files, error };
  });
}

/** Downloads it whole, since not every static host answers Range requests. */
export async function openSample(job: Job): Promise<Opened> {
  const [table, tokenizer] = await Promise.all(
    ['model.safetensors', 'tokenizer.json'].map(async (file) => {
      const name = `sample/${file}`;
      return new File([await bodyOf(job, await request(sampleUrl(file), name, {}), name)], name);
    }),
  );
  const words: string[] = [];
  const { vocab } = JSON.parse(await tokenizer.text()).model;
  for (const [word, id] of Object.entries<number>(vocab)) words[id] = word;
  const opened = await openAll(job, [table]);
  return { ...opened, files: [{ ...opened.files[0], words }] };
}
