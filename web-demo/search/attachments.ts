// Long texts, which a field would take seconds to lay out. Each is held here, and a marker in the
// field stands for it. Deleting, replacing and undoing are then the field's own.
import { useEffect, useMemo, useState } from 'preact/hooks';
import { counted } from '../common/format.js';
import { keep, recall, useKept } from '../common/kept.js';
import { linesOf } from '../common/text.js';
import { EXAMPLE_LINES, madeUpLines } from './example.js';

export const MADE_UP = 'Made-up sentences';
export const PASTED = 'Pasted text';
/** Well within the storage of every browser. */
const MAX_KEPT_CHARACTERS = 2e6;

export interface Attachment {
  name: string;
  marker: string;
  /** Nothing if it did not outlast a reload. */
  text: string | undefined;
}

export const countLines = (text: string): number =>
  linesOf(text).filter((line) => line.trim()).length;

function attachment(name: string, text: string, others: Attachment[]): Attachment {
  const lines = counted(countLines(text), 'line');
  for (let copy = 1; ; copy++) {
    const marker = `[${name.replace(/\s/g, ' ')}${copy > 1 ? ` ${copy}` : ''}: ${lines}]`;
    const same = others.find((other) => other.marker === marker);
    if (!same || (same.text ?? text) === text) return { name, marker, text };
  }
}

function recallAttachments(): Attachment[] {
  const kept: Attachment[] = JSON.parse(recall('attachments') ?? '[]');
  return kept.map((one) => (one.name === MADE_UP ? { ...one, text: madeUpLines() } : one));
}

/** Keeps the newest texts that fit, and gives the others. The made-up lines need no room. */
function keepAttachments(attachments: Attachment[]): Attachment[] {
  const own = attachments.filter(({ name, text }) => text && name !== MADE_UP);
  let room = MAX_KEPT_CHARACTERS;
  const fitting = own.reverse().filter(({ text = '' }) => {
    const fits = text.length <= room;
    if (fits) room -= text.length;
    return fits;
  });
  const stored = attachments.map((one) =>
    fitting.includes(one) ? one : { ...one, text: undefined },
  );
  const isStored = keep('attachments', JSON.stringify(stored));
  return own.filter((one) => !isStored || !fitting.includes(one));
}

function useAskBeforeLeaving(asks: boolean): void {
  useEffect(() => {
    if (!asks) return undefined;
    const ask = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  }, [asks]);
}

export function useLines() {
  const [typed, setTyped] = useKept('lines', EXAMPLE_LINES);
  const [attachments, setAttachments] = useState(recallAttachments);
  const used = useMemo(
    () => attachments.filter(({ marker }) => typed.includes(marker)),
    [attachments, typed],
  );
  const text = useMemo(() => {
    const rest = used.reduce((left, { marker }) => left.replaceAll(marker, '\n'), typed);
    return [rest, ...used.map((one) => one.text)].join('\n');
  }, [typed, used]);

  const [unkept, setUnkept] = useState<Attachment[]>([]);
  useEffect(() => setUnkept(keepAttachments(attachments)), [attachments]);
  // A file can be chosen again, but a paste may be the only copy.
  useAskBeforeLeaving(unkept.some(({ name }) => name === PASTED));

  /** Holds some texts, and gives their markers, for the caller to put in the field. */
  function hold(texts: [name: string, text: string][]): string {
    const added: Attachment[] = [];
    for (const [name, held] of texts)
      added.push(attachment(name, held, [...attachments, ...added]));
    const byMarker = new Map([...attachments, ...added].map((one) => [one.marker, one]));
    setAttachments([...byMarker.values()]);
    return added.map(({ marker }) => `${marker}\n`).join('');
  }

  return { typed, setTyped, text, attachments, used, unkept, hold };
}
