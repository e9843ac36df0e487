// The field of lines to search, and the long texts that its markers stand for.
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Field, FileChooser } from '../common/fields.js';
import { shortened } from '../common/format.js';
import { readText } from '../common/text.js';
import { Download, FleetingButton, Problem } from '../common/widgets.js';
import { type Attachment, countLines, MADE_UP, PASTED, type useLines } from './attachments.js';
import { madeUpLines } from './example.js';

const MAX_INSERTED_CHARACTERS = 50_000;
const MAX_INSERTED_LINES = 1000;
const MAX_VIEWED_CHARACTERS = 10_000;

const isLong = (text: string): boolean =>
  text.length > MAX_INSERTED_CHARACTERS || countLines(text) > MAX_INSERTED_LINES;

const endingLine = (text: string): string => (/(^|\n)$/.test(text) ? text : `${text}\n`);

async function readLines(file: File): Promise<[name: string, text: string]> {
  try {
    const text = await readText(file);
    if (!text.trim()) throw new Error('it is empty');
    return [file.name, text];
  } catch (cause) {
    throw new Error(`${file.name} was not added: ${(cause as Error).message}.`);
  }
}

function Viewer({ text }: { text: string }) {
  const file = useMemo(() => new File([text], 'lines.txt'), [text]);
  return (
    <div class="stack">
      <textarea
        readOnly
        rows={6}
        aria-label="Its start"
        value={shortened(text, MAX_VIEWED_CHARACTERS)}
      />
      <Download file={file} />
    </div>
  );
}

interface AttachedProps {
  attachment: Attachment;
  isUsed: boolean;
  isKept: boolean;
  onToggle(): void;
}

/** A removed text keeps its row, so that it can be put back. */
function Attached({ attachment: { marker, text }, isUsed, isKept, onToggle }: AttachedProps) {
  const [viewing, setViewing] = useState(false);
  return (
    <li>
      <bdi class={isUsed ? undefined : 'removed'}>{marker.slice(1, -1)}</bdi>
      {text && (
        <button type="button" aria-expanded={viewing} onClick={() => setViewing(!viewing)}>
          View
        </button>
      )}
      <FleetingButton onClick={onToggle}>{isUsed ? 'Remove' : 'Put back'}</FleetingButton>
      {!text && <p class="notice">This did not outlast the reload. Add it again.</p>}
      {!isKept && <p class="quiet">There is no room to keep this through a reload.</p>}
      {text && viewing && <Viewer text={text} />}
    </li>
  );
}

type LinesProps = ReturnType<typeof useLines> & {
  dropped: File[] | undefined;
  error: Error | undefined;
};

export function Lines(props: LinesProps) {
  const { typed, setTyped, attachments, used, unkept, hold, dropped, error } = props;
  const [unread, setUnread] = useState<Error>();
  const append = (markers: string) => setTyped(endingLine(typed) + markers);

  // Reading takes time, in which the field may change.
  const attach = useRef<(texts: [string, string][]) => void>(null);
  attach.current = (texts) => append(hold(texts));
  const [openFiles] = useState(() => async (files: File[]) => {
    const read = await Promise.allSettled(files.map(readLines));
    const texts = read.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
    const failures = read.flatMap((one) => (one.status === 'rejected' ? one.reason.message : []));
    setUnread(failures.length > 0 ? new Error(failures.join('\n')) : undefined);
    if (texts.length > 0) attach.current?.(texts);
  });
  useEffect(() => void (dropped && openFiles(dropped)), [dropped, openFiles]);

  function holdIfLong(event: Event, text: string | null | undefined) {
    if (!text || !isLong(text)) return;
    event.preventDefault();
    const { value, selectionStart } = event.currentTarget as HTMLTextAreaElement;
    const before = value.slice(0, selectionStart);
    const lineBreak = endingLine(before).slice(before.length);
    // This is the only way to edit a field that the user can undo.
    document.execCommand('insertText', false, lineBreak + hold([[PASTED, text]]));
  }

  function toggle(attachment: Attachment) {
    const { marker } = attachment;
    if (used.includes(attachment))
      setTyped(typed.replaceAll(`${marker}\n`, '').replaceAll(marker, ''));
    else append(`${marker}\n`);
  }

  const listed = attachments.filter((one) => one.text || used.includes(one));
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
            placeholder="Type or paste up to 120,000 lines"
            value={typed}
            onPaste={(event) => holdIfLong(event, event.clipboardData?.getData('text'))}
            onBeforeInput={(event) => holdIfLong(event, event.data)}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
      />
      {listed.length > 0 && (
        <ul class="attachments" aria-label="Long texts">
          {listed.map((one) => (
            <Attached
              key={one.marker}
              attachment={one}
              isUsed={used.includes(one)}
              isKept={!unkept.includes(one)}
              onToggle={() => toggle(one)}
            />
          ))}
        </ul>
      )}
      <Problem error={unread} />
      <div class="inline">
        <FileChooser look="button" onChoose={openFiles}>
          Add a text file
        </FileChooser>
        {!attachments.some(({ name }) => name === MADE_UP) && (
          <FleetingButton onClick={() => append(hold([[MADE_UP, madeUpLines()]]))}>
            Add 100,000 made-up lines
          </FleetingButton>
        )}
      </div>
    </section>
  );
}
