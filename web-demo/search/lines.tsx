// The lines to search. A long text is held beside the field, which would take seconds to lay it out.
import { useCallback, useEffect, useMemo, useState } from 'preact/hooks';
import { Field, FileChooser } from '../common/fields.js';
import { counted } from '../common/format.js';
import { useKept } from '../common/kept.js';
import { useTask } from '../common/task.js';
import { Problem } from '../common/widgets.js';
import { EXAMPLE_LINES, madeUpLines } from './example.js';

const MAX_INSERTED_CHARACTERS = 50_000;
const MAX_INSERTED_LINES = 1000;
const MAX_FILE_BYTES = 100e6;
const MADE_UP = 'Made-up sentences';

interface Attachment {
  name: string;
  text: string;
  lines: number;
}

function attachment(name: string, text: string): Attachment {
  return { name, text, lines: text.trim().split(/\r\n?|\n/).length };
}

async function readText(file: File): Promise<Attachment> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over this page’s 100 MB.`);
  const text = await file.text();
  if (/[\0\uFFFD]/.test(text))
    throw new Error(`${file.name} is not text in UTF-8. Save it as that.`);
  return attachment(file.name, text);
}

export function useLines() {
  const [typed, setTyped] = useKept('lines', EXAMPLE_LINES);
  const [attached, setAttached] = useState<Attachment[]>([]);
  const text = useMemo(
    () => [typed, ...attached.map(({ text }) => text)].join('\n'),
    [typed, attached],
  );
  return { typed, setTyped, attached, setAttached, text };
}

type LinesProps = ReturnType<typeof useLines> & {
  dropped: File[] | undefined;
  error: Error | undefined;
};

export function Lines({ typed, setTyped, attached, setAttached, dropped, error }: LinesProps) {
  const attach = useCallback(
    (...more: Attachment[]) => setAttached((earlier) => [...earlier, ...more]),
    [setAttached],
  );
  const reading = useTask<Attachment[]>();
  const { run, value: read } = reading;
  const openFiles = useCallback(
    (files: File[]) => run(() => Promise.all(files.map(readText))),
    [run],
  );
  useEffect(() => dropped && openFiles(dropped), [dropped, openFiles]);
  useEffect(() => read && attach(...read), [read, attach]);

  function divertLong(event: Event, text: string | null | undefined) {
    const pasted = attachment('Pasted text', text ?? '');
    if (pasted.text.length <= MAX_INSERTED_CHARACTERS && pasted.lines <= MAX_INSERTED_LINES) return;
    event.preventDefault();
    const field = event.currentTarget as HTMLTextAreaElement;
    field.setRangeText('');
    setTyped(field.value);
    attach(pasted);
  }

  return (
    <section class="card stack" aria-label="Lines">
      <Field
        label="Your lines"
        kind="titled"
        error={error}
        control={(ties) => (
          <textarea
            {...ties}
            rows={8}
            spellcheck={false}
            placeholder="Type or paste up to 100,000 lines"
            value={typed}
            onPaste={(event) => divertLong(event, event.clipboardData?.getData('text'))}
            onBeforeInput={(event) => divertLong(event, event.data)}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
      />
      {attached.length > 0 && (
        <ul class="attachments" aria-label="Also searched">
          {attached.map((one) => (
            <li key={one}>
              <bdi>
                {one.name} <span class="quiet">{counted(one.lines, 'line')}</span>
              </bdi>
              <button
                type="button"
                onClick={() => setAttached(attached.filter((other) => other !== one))}
              >
                Remove
              </button>
            </li>
          ))}
        </ul>
      )}
      <Problem error={reading.error} />
      <div class="inline">
        <FileChooser look="button" onChoose={openFiles}>
          Add a text file
        </FileChooser>
        <button
          type="button"
          disabled={attached.some(({ name }) => name === MADE_UP)}
          onClick={() => attach(attachment(MADE_UP, madeUpLines()))}
        >
          Add 100,000 made-up lines
        </button>
      </div>
    </section>
  );
}
