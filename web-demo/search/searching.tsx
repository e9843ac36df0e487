// A query's search of one subject, done again whenever either changes.
import { useMemo, useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import type { Job } from '../common/job.js';
import { useLatest } from '../common/task.js';
import { Outcome } from '../common/widgets.js';
import { Effort } from './effort.js';
import { FileMap } from './file-map.js';
import { Results } from './results.js';
import { type Subject, search, type Tried } from './search.js';

interface SearchingProps {
  subject: Subject | undefined;
  /** Whether a subject is on its way. The last matches then stay, as out of date. */
  preparing: boolean;
  query: string;
}

export function Searching({ subject, preparing, query }: SearchingProps) {
  const [effort, setEffort] = useState(1);
  const searchAt = useMemo(() => {
    const tried: Tried = new Map();
    return subject && ((job: Job, at: number) => search(job, subject, query, at, tried));
  }, [subject, query]);
  const task = useLatest(
    useMemo(() => searchAt && ((job: Job) => searchAt(job, effort)), [searchAt, effort]),
  );
  const shown = preparing ? { ...task, status: 'busy' as const } : task;
  const store = subject || preparing ? task.value?.subject.store : undefined;
  return (
    <>
      {typeof store === 'object' && (
        <div class="reading">
          <Effort effort={effort} onChange={setEffort} />
          <Outcome task={shown}>{({ reads }) => <FileMap watched={store} reads={reads} />}</Outcome>
        </div>
      )}
      <Outcome task={shown}>{(found) => <Results found={found} />}</Outcome>
      {subject && <Activity task={task} doing="Searching" />}
    </>
  );
}
