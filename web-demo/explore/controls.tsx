// The fields of a scenario.
import { SelectField, TextField } from '../common/fields.js';
import { Problem } from '../common/widgets.js';
import { OPERATIONS, type OptionKind } from './operations.js';
import type { FieldError } from './parse.js';
import { CONTENTS, type Contents, type Scenario } from './scenario.js';

interface OptionProps {
  label: string;
  kind: OptionKind;
  value: string;
  error: Error | undefined;
  onInput(value: string): void;
}

function OptionField({ kind, ...field }: OptionProps) {
  const { label, value, error, onInput } = field;
  if (typeof kind !== 'string') {
    return <SelectField {...field} value={value || kind[0]} choices={kind} />;
  }
  if (kind !== 'flag') {
    return (
      <TextField
        {...field}
        placeholder={['axis', 'batchDims'].includes(label) ? '0' : 'none'}
        kind={label.endsWith('BatchingDims') ? 'wide' : undefined}
      />
    );
  }
  return (
    <>
      <label class="flag">
        <input
          type="checkbox"
          name={label}
          checked={value === 'true'}
          onInput={(event) => onInput(event.currentTarget.checked ? 'true' : '')}
        />
        {label}
      </label>
      <Problem error={error} />
    </>
  );
}

interface ControlsProps {
  scenario: Scenario;
  fault: FieldError | undefined;
  onChange(scenario: Scenario): void;
}

export function Controls({ scenario, fault, onChange }: ControlsProps) {
  const change = (fields: Partial<Scenario>) => onChange({ ...scenario, ...fields });
  const named = (label: string) => ({ label, error: fault?.field === label ? fault : undefined });
  return (
    <section class="card stack controls" aria-label="Arguments">
      <h3>Arguments</h3>
      <div class="fields">
        <TextField
          {...named('shape')}
          value={scenario.shape}
          onInput={(shape) => change({ shape })}
        />
        <SelectField
          {...named('contents')}
          value={scenario.contents}
          choices={CONTENTS}
          onInput={(contents) => change({ contents: contents as Contents })}
        />
        <TextField
          {...named('indices')}
          kind="wide"
          value={scenario.indices}
          onInput={(indices) => change({ indices })}
        />
        {Object.entries(OPERATIONS[scenario.operation].options).map(([name, kind]) => (
          <OptionField
            key={name}
            {...named(name)}
            kind={kind}
            value={scenario.options[name] ?? ''}
            onInput={(value) => change({ options: { ...scenario.options, [name]: value } })}
          />
        ))}
      </div>
    </section>
  );
}
