// How much of an index a search reads.
import { useId } from 'preact/hooks';

const EFFORTS = [0.03, 0.06, 0.12, 0.25, 0.5, 1, 2, 4, 8, Infinity];

const effortInWords = (effort: number): string =>
  effort === Infinity ? 'every row' : String(effort);

export function Effort({ effort, onChange }: { effort: number; onChange(effort: number): void }) {
  const id = useId();
  return (
    <div class="effort">
      <label for={id}>Effort</label>
      <input
        id={id}
        type="range"
        max={EFFORTS.length - 1}
        value={EFFORTS.indexOf(effort)}
        aria-valuetext={effortInWords(effort)}
        onInput={(event) => onChange(EFFORTS[event.currentTarget.valueAsNumber])}
      />
      <b aria-hidden="true">{effortInWords(effort)}</b>
    </div>
  );
}
