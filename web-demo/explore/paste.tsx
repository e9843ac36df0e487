// The field that takes a gather as JAX prints it, and fills in the others.
import { useState } from 'preact/hooks';
import { Field } from '../common/fields.js';
import { toQuery } from './link.js';
import type { Scenario } from './scenario.js';
import { readGather } from './stablehlo-text.js';

interface Pasted {
  text: string;
  gather?: ReturnType<typeof readGather>;
  error?: Error;
}

export function usePasted(choose: (scenario: Scenario) => void) {
  const [pasted, setPasted] = useState<Pasted>({ text: '' });
  function paste(text: string) {
    try {
      const gather = text.trim() ? readGather(text) : undefined;
      setPasted({ text, gather });
      if (gather) choose(gather.scenario);
    } catch (error) {
      setPasted({ text, error: error as Error });
    }
  }
  return { ...pasted, paste };
}

export function PasteField(props: ReturnType<typeof usePasted> & { scenario: Scenario }) {
  const { text, gather, error, paste, scenario } = props;
  const isShown = gather && toQuery(gather.scenario) === toQuery(scenario);
  return (
    <div class="stack paste">
      <Field
        label="Paste a stablehlo.gather, as JAX prints it"
        error={error}
        control={(ties) => (
          <textarea
            {...ties}
            rows={1}
            spellcheck={false}
            placeholder='"stablehlo.gather"(%0, %1) <{…'
            value={text}
            onFocus={(event) => event.currentTarget.select()}
            onInput={(event) => paste(event.currentTarget.value)}
          />
        )}
      />
      {isShown && (
        <p class="quiet" role="status">
          The fields are filled in{gather.count > 1 && ` from the first of ${gather.count} gathers`}
          . The text has no values, so the indices are made up, and the operand is float32.
        </p>
      )}
    </div>
  );
}
