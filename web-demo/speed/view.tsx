// Speed: the benchmark's workloads, timed on the visitor's machine.
import { useState } from 'preact/hooks';
import { Background } from '../common/background.js';
import { type Task, useTask } from '../common/task.js';
import { Problem } from '../common/widgets.js';
import { CONTESTS, type Result, TIMING, type Times } from './contenders.js';
import { Race, speedUp, verdict } from './race.js';
import type { SpeedService } from './worker.js';
import { WORKLOADS } from './workloads.js';

function useBenchmark() {
  const [results, setResults] = useState<Result[]>([]);
  const task = useTask<void>();
  const start = () =>
    task.run((job) => {
      setResults([]);
      return new Background<SpeedService>('speed/worker.js').callOnce(job, async (service) => {
        for (const { kind, name } of WORKLOADS) {
          const result = await service[kind](name);
          setResults((earlier) => [...earlier, result]);
        }
      });
    });
  return { results, task, start };
}

function meanVerdict(races: Times[]): string {
  return verdict(races.map(speedUp).reduce((a, b) => a * b) ** (1 / races.length));
}

function summarise(results: Result[], { status }: Task<void>): string {
  const all = WORKLOADS.length;
  if (status === 'idle') return 'Nothing is measured yet.';
  if (status === 'busy') return `Measuring ${Math.min(results.length + 1, all)} of ${all}…`;
  if (status !== 'done') return `Stopped after ${results.length} of ${all}.`;
  const call = meanVerdict(results.flatMap(({ call, plan }) => (plan ? call : [])));
  const plan = meanVerdict(results.flatMap(({ plan }) => plan ?? []));
  const search = meanVerdict(results.flatMap(({ call, plan }) => (plan ? [] : call)));
  return `Against the loop, an ordinary call was ${call}, a plan ${plan} and a search ${search} (geometric means).`;
}

export function SpeedView() {
  const { results, task, start } = useBenchmark();
  const running = task.status === 'busy';
  // Two buttons that stay in place, so that a double click cannot undo itself. They are not
  // `disabled`, which would take the keyboard's focus away.
  return (
    <section class="card speed" aria-label="Benchmark">
      <header>
        <button
          type="button"
          class="primary"
          aria-disabled={running}
          onClick={() => running || start()}
        >
          Run the benchmark
        </button>
        <button type="button" aria-disabled={!running} onClick={() => running && task.cancel()}>
          Stop
        </button>
        <p role="status">{summarise(results, task)}</p>
      </header>
      <Problem error={task.error} />
      <div class="headings">
        <div>
          <h3>Workload</h3>
          <p>A longer bar is faster. Each time is for one call.</p>
        </div>
        {Object.values(CONTESTS).map(({ title, detail }) => (
          <div key={title}>
            <h3>{title}</h3>
            <p>{detail}</p>
          </div>
        ))}
      </div>
      <ol class="races" aria-label="Workloads">
        {WORKLOADS.map((workload, position) => (
          <Race
            key={workload.name}
            workload={workload}
            result={results[position]}
            current={running && position === results.length}
          />
        ))}
      </ol>
      <p class="quiet">
        The loop can win where there is little to do: wasm-gather checks its arguments and every
        index, and crosses into WebAssembly and back, while the loop checks nothing.
      </p>
      <p class="quiet">
        Each result is first checked against the loop’s. The contenders then take turns of{' '}
        {TIMING.turnMilliseconds} ms on one thread of a Worker, and each time is the median over{' '}
        {TIMING.rounds} rounds.
      </p>
    </section>
  );
}
