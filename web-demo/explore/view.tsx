// Explore: one call of one operation, drawn cell by cell.
import { useMemo, useRef } from 'preact/hooks';
import type { OperationName, WasmGather } from 'wasm-gather';
import { library } from '../common/library.js';
import { useSteadyField } from '../common/steady.js';
import { useLatest } from '../common/task.js';
import { Notice, Problem } from '../common/widgets.js';
import { Controls } from './controls.js';
import { DimensionNumbers } from './dimension-numbers.js';
import { type Evaluation, evaluate } from './evaluate.js';
import { type ScenarioHistory, useScenario } from './history.js';
import { toQuery } from './link.js';
import { OPERATIONS } from './operations.js';
import { presetsOf } from './presets.js';
import type { Scenario } from './scenario.js';
import { Snippet } from './snippet.js';
import { Stage } from './stage.js';

const focusedField = () => document.activeElement?.getAttribute('name') ?? undefined;

/** Each operation opens as it was left. */
function Operations({ scenario, choose }: ScenarioHistory) {
  const left = useRef<Partial<Record<OperationName, Scenario>>>({});
  left.current[scenario.operation] = scenario;
  return (
    <fieldset class="segments" aria-label="Operation">
      {(Object.keys(OPERATIONS) as OperationName[]).map((name) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === scenario.operation}
          onClick={() => choose(left.current[name] ?? presetsOf(name)[0].scenario)}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}

function Presets({ scenario, choose }: ScenarioHistory) {
  return (
    <fieldset class="chips" aria-label="Examples">
      {presetsOf(scenario.operation).map((preset) => (
        <button
          key={preset.title}
          type="button"
          aria-pressed={toQuery(preset.scenario) === toQuery(scenario)}
          onClick={() => choose(preset.scenario)}
        >
          {preset.title}
        </button>
      ))}
    </fieldset>
  );
}

/** Leads to the field whose message says why there is no result. */
function NoResult({ field, outdated }: { field: string; outdated: boolean }) {
  const focus = () => document.getElementsByName(field)[0]?.focus();
  return (
    <p class="caption">
      {outdated ? 'This drawing is out of date.' : 'There is no result.'} See the message under{' '}
      <button type="button" class="link" onClick={focus}>
        {field}
      </button>
      .
    </p>
  );
}

function Workbench({ wg, state }: { wg: WasmGather; state: ScenarioHistory }) {
  const { scenario } = state;
  const latest = useMemo(() => evaluate(wg, scenario, focusedField()), [wg, scenario]);
  const { call, fault, output } = latest;
  // On a narrow screen the drawing is above the fields, and its height changes as they do.
  useSteadyField();
  // While a field is half-typed the last drawing stays, marked, so that the page does not jump.
  const drawn = useRef<Evaluation>(latest);
  if (call || drawn.current.call?.operation !== scenario.operation) drawn.current = latest;
  const outdated = drawn.current !== latest;
  return (
    <div class="workbench">
      <section class="card stage" aria-label="Tensors">
        <header>
          <p>{OPERATIONS[scenario.operation].summary}</p>
          <Presets {...state} />
        </header>
        <Stage evaluation={drawn.current} outdated={outdated} />
        {fault && <NoResult field={fault.field} outdated={outdated} />}
      </section>
      <Controls scenario={scenario} fault={fault} onChange={state.edit} onPaste={state.choose} />
      <div class="lessons">
        {call?.operation === 'stablehloGather' && (
          <DimensionNumbers call={call} result={output?.shape} />
        )}
        <Snippet call={call} />
      </div>
    </div>
  );
}

export function ExploreView() {
  const state = useScenario();
  const { value: wg, error } = useLatest(library);
  return (
    <>
      {state.complaints.length > 0 && <Notice>{state.complaints.join(' ')}</Notice>}
      <Operations {...state} />
      <Problem error={error} />
      {wg && <Workbench wg={wg} state={state} />}
    </>
  );
}
