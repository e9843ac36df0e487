// An open file: its tensors, how little of it was read, and what can be done with the chosen one.
import { useCallback, useEffect, useState } from 'preact/hooks';
import type { ListedTensor } from 'wasm-gather';
import { counted, formatBytes, formatShare, shortened } from '../common/format.js';
import { nameOf } from '../common/source.js';
import { Bar } from '../common/widgets.js';
import type { OpenedFile } from './opening.js';
import { Split } from './split.js';
import { TableTools } from './table-tools.js';
import { TensorList, unsupportedReason } from './tensor-list.js';

/** The tallest table is most often the embeddings. Its scales are as tall, but narrower. */
function firstChoice(tensors: ListedTensor[]): ListedTensor | undefined {
  return tensors
    .filter((tensor) => !unsupportedReason(tensor))
    .sort((a, b) => b.shape[0] - a.shape[0] || b.shape[1] - a.shape[1])[0];
}

function BytesRead({ read, size }: { read: number; size: number }) {
  return (
    <div class="meter">
      <p role="status" aria-label="Bytes read">
        Read <b>{formatBytes(read)}</b> of {formatBytes(size)}{' '}
        <span class="quiet">({read > size ? 'some of it twice' : formatShare(read / size)})</span>
      </p>
      <Bar share={read / size} />
    </div>
  );
}

const MAX_METADATA_KEYS = 50;
const MAX_METADATA_CHARACTERS = 500;

function Metadata({ of }: { of: Record<string, string> }) {
  const entries = Object.entries(of);
  if (entries.length === 0) return null;
  return (
    <details class="metadata">
      <summary>Metadata: {counted(entries.length, 'key')}</summary>
      <dl>
        {entries.slice(0, MAX_METADATA_KEYS).map(([key, value]) => (
          <div key={key}>
            <dt>{shortened(key, MAX_METADATA_CHARACTERS)}</dt>
            <dd>{shortened(value, MAX_METADATA_CHARACTERS)}</dd>
          </div>
        ))}
      </dl>
      {entries.length > MAX_METADATA_KEYS && <p>These are the first {MAX_METADATA_KEYS}.</p>}
    </details>
  );
}

export function OpenFile({ file }: { file: OpenedFile }) {
  const [tensor, setTensor] = useState(() => firstChoice(file.tensors));
  const [bytesRead, setBytesRead] = useState(0);
  // The Worker is gone only when this is about to be.
  const recount = useCallback(
    () =>
      void file.worker
        .call((service) => service.bytesRead(file.handle))
        .then(setBytesRead, () => {}),
    [file],
  );
  useEffect(recount, [recount]);

  return (
    <div class="columns side-first">
      <div class="stack">
        <section class="card stack" aria-label="File">
          <h3 class="file-name">
            <bdi>{nameOf(file.source)}</bdi>{' '}
            <small>
              {file.format}, {counted(file.tensors.length, 'tensor')}
            </small>
          </h3>
          {file.format === 'json' ? (
            <p class="quiet">Text has no header, so all of it was read, and made float32.</p>
          ) : (
            <BytesRead read={bytesRead} size={file.size} />
          )}
          <TensorList tensors={file.tensors} chosen={tensor} onChoose={setTensor} />
          <Metadata of={file.metadata} />
        </section>
        {['onnx', 'tflite'].includes(file.format) && <Split file={file} />}
      </div>
      {tensor && <TableTools key={tensor} file={file} tensor={tensor} onRead={recount} />}
    </div>
  );
}
