// Labelled fields. Each shows its own error, directly beneath it.
import type { ComponentChildren } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { Problem } from './widgets.js';

interface FieldProps {
  label: string;
  value: string;
  onInput(value: string): void;
  error?: Error;
  /** Added to the field's class. */
  kind?: 'wide' | 'prose' | 'titled';
}

/** The attributes that tie a control to its label and its error. */
interface Ties {
  id: string;
  name: string;
  'aria-invalid': boolean;
  'aria-describedby': string | undefined;
}

type FrameProps = Pick<FieldProps, 'label' | 'error' | 'kind'> & {
  control(ties: Ties): ComponentChildren;
};

export function Field({ label, error, kind, control }: FrameProps) {
  const id = useId();
  const errorId = error && `${id}-error`;
  const frame = useRef<HTMLDivElement>(null);
  const message = error?.message;
  useEffect(() => {
    if (!message || !frame.current?.matches(':focus-within')) return;
    frame.current.nextElementSibling?.scrollIntoView({ block: 'nearest' });
  }, [message]);
  return (
    <>
      <div class={`field ${kind ?? ''}`} ref={frame}>
        <label for={id}>{label}</label>
        <div class="inline">
          {control({ id, name: label, 'aria-invalid': !!error, 'aria-describedby': errorId })}
        </div>
      </div>
      <Problem id={errorId} error={error} />
    </>
  );
}

interface TextFieldProps extends FieldProps {
  placeholder?: string;
  /** Buttons to put beside the field. */
  children?: ComponentChildren;
}

export function TextField({ value, onInput, placeholder, children, ...field }: TextFieldProps) {
  const control = (ties: Ties) => (
    <>
      <input
        {...ties}
        type="text"
        value={value}
        placeholder={placeholder}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      {children}
    </>
  );
  return <Field {...field} control={control} />;
}

interface SelectFieldProps extends FieldProps {
  choices: readonly string[];
  /** The words for the choice ''. */
  blank?: string;
  children?: ComponentChildren;
}

export function SelectField(props: SelectFieldProps) {
  const { value, choices, blank, onInput, children, ...field } = props;
  const control = (ties: Ties) => (
    <>
      <select {...ties} value={value} onChange={(event) => onInput(event.currentTarget.value)}>
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {choice || blank}
          </option>
        ))}
      </select>
      {children}
    </>
  );
  return <Field {...field} control={control} />;
}

interface FileChooserProps {
  /** The class that gives it its look. */
  look: 'button' | 'drop-zone';
  onChoose(files: File[]): void;
  children: ComponentChildren;
}

export function FileChooser({ look, onChoose, children }: FileChooserProps) {
  function take(input: HTMLInputElement) {
    if (input.files?.length) onChoose([...input.files]);
    // Or choosing the same file again would do nothing.
    input.value = '';
  }
  return (
    <label class={look}>
      <input type="file" class="unseen" multiple onChange={(event) => take(event.currentTarget)} />
      {children}
    </label>
  );
}

/** Submits a form to `action`, and not to a server. */
export const submitTo = (action: () => void) => (event: Event) => {
  event.preventDefault();
  action();
};
