// Opening some files, in a Worker of their own.
import { hubPage, urlOf } from '../common/address.js';
import { Background } from '../common/background.js';
import { EMPTY_FOLDER, TABLE_EXTENSIONS } from '../common/drop.js';
import type { Job } from '../common/job.js';
import { nameOf, type Source } from './source.js';
import type { Listing, TablesService } from './worker.js';

export interface OpenedFile extends Listing {
  source: Source;
  worker: Background<TablesService>;
}

export interface Opened {
  worker: Background<TablesService>;
  /** At least one. */
  files: OpenedFile[];
  /** Of the files that were not opened. */
  error: Error | undefined;
}

/** The page that shows a file on the hub stands for the file. */
export function fileUrl(text: string): string {
  const url = urlOf(text);
  const page = hubPage(url);
  if (!page) return url.href;
  if (page.path) return `https://huggingface.co/${page.hub}/resolve/${page.revision}/${page.path}`;
  throw new Error(
    'That is a model’s page. Give the address of one of its files, from its Files tab.',
  );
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
        files.push({ ...(await service.open(source)), source, worker });
      } catch (cause) {
        failures.push(`${nameOf(source)} was not opened: ${(cause as Error).message}`);
      }
    }
    const error = failures.length > 0 ? new Error(failures.join('\n')) : undefined;
    if (files.length === 0) throw error;
    return { worker, files, error };
  });
}
