// The fields of a scenario.
import { SelectField, TextField } from '../common/fields.js';
import { Problem } from '../common/widgets.js';
import type { FieldError } from './field-error.js';
import { OPERATIONS, type OptionKind } from './operations.js';
import { PasteField, usePasted } from './paste.js';
import { CONTENTS, type Contents, type Scenario } from './scenario.js';
import { mentionsGather } from './stablehlo-text.js';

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
        placeholder={['axis', 'batchDims', 'indexVectorDim'].includes(label) ? '0' : 'none'}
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
  onPaste(scenario: Scenario): void;
}

export function Controls({ scenario, fault, onChange, onPaste }: ControlsProps) {
  const change = (fields: Partial<Scenario>) => onChange({ ...scenario, ...fields });
  const named = (label: string) => ({ label, error: fault?.field === label ? fault : undefined });
  const pasted = usePasted(onPaste);

  /** A gather is taken whichever field it is pasted into. */
  function takeGather(event: ClipboardEvent) {
    const text = event.clipboardData?.getData('text') ?? '';
    if (!mentionsGather(text)) return;
    event.preventDefault();
    pasted.paste(text);
  }

  return (
    <section class="card stack controls" aria-label="Arguments" onPaste={takeGather}>
      <h3>Arguments</h3>
      {(scenario.operation === 'stablehloGather' || pasted.error) && (
        <PasteField {...pasted} scenario={scenario} />
      )}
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
