// One workload: what it does, and wasm-gather against the loop in each contest.
import { formatMicroseconds } from '../common/format.js';
import { Bar } from '../common/widgets.js';
import { CONTESTS, type Result, type Times } from './contenders.js';
import type { Described } from './workloads.js';

/** Two runs on one machine differ by about this much. */
const NOISE = 1.1;
const SIDES = { library: 'wasm-gather', loop: 'JS loop' };

export const speedUp = ({ library, loop }: Times): number => loop / library;

export function verdict(ratio: number): string {
  if (ratio >= NOISE) return `${ratio.toFixed(1)}× as fast`;
  return 1 / ratio >= NOISE ? `${(1 / ratio).toFixed(1)}× as slow` : 'about level';
}

function Contest({ title, times }: { title: string; times: Times | undefined }) {
  const best = times ? Math.min(times.library, times.loop) : 0;
  const shown = times && formatMicroseconds([times.library, times.loop]);
  return (
    <div class="lanes">
      <h4>{title}</h4>
      <b class={times && speedUp(times) >= NOISE ? 'verdict won' : 'verdict'}>
        {times && `${SIDES.library} is ${verdict(speedUp(times))}`}
      </b>
      {(['library', 'loop'] as const).map((side, i) => (
        <div key={side} class={`lane ${side}`}>
          <span>{SIDES[side]}</span>
          <Bar share={times ? best / times[side] : 0} />
          <span class="time">{shown?.[i]}</span>
        </div>
      ))}
    </div>
  );
}

interface RaceProps {
  workload: Described;
  result: Result | undefined;
  current: boolean;
}

export function Race({ workload, result, current }: RaceProps) {
  return (
    <li aria-busy={current}>
      <div>
        <h3>{workload.title}</h3>
        <p>{workload.does}</p>
        <code>
          {workload.operation}: {workload.summary}
        </code>
      </div>
      <Contest title={CONTESTS.call.title} times={result?.call} />
      {workload.kind === 'gather' ? (
        <Contest title={CONTESTS.plan.title} times={result?.plan} />
      ) : (
        <p>A search needs no plan.</p>
      )}
    </li>
  );
}
