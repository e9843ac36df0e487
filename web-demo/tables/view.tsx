// Tables: the ways to choose a file, and the file that is chosen.
import { useEffect, useState } from 'preact/hooks';
import { Activity } from '../common/activity.js';
import { TABLE_EXTENSIONS } from '../common/drop.js';
import { Opener, useOpening } from '../common/opener.js';
import { nameOf } from '../common/source.js';
import { useLatest } from '../common/task.js';
import { FleetingButton, Problem } from '../common/widgets.js';
import { JSON_EXTENSIONS } from './json-rows.js';
import { OpenFile } from './open-file.js';
import { type OpenedFile, openAll, openSample } from './opening.js';

/** Each file keeps its place while another is shown. */
function Files({ files }: { files: OpenedFile[] }) {
  const [visited, setVisited] = useState(files.slice(0, 1));
  const shown = visited.at(-1);
  return (
    <>
      {files.length > 1 && (
        <fieldset class="chips" aria-label="Files">
          {files.map((file) => (
            <button
              key={file.handle}
              type="button"
              aria-pressed={file === shown}
              onClick={() => setVisited([...visited.filter((other) => other !== file), file])}
            >
              <bdi>{nameOf(file.source)}</bdi>
            </button>
          ))}
        </fieldset>
      )}
      {visited.map((file) => (
        <div key={file.handle} hidden={file !== shown}>
          <OpenFile file={file} />
        </div>
      ))}
    </>
  );
}

export function TablesView({ dropped }: { dropped: File[] | undefined }) {
  const sample = useLatest(openSample);
  const own = useOpening('table URL', dropped, openAll);
  const opened = own.value;
  useEffect(() => () => opened?.worker.stop(), [opened]);
  const shown = opened ?? sample.value;
  return (
    <>
      <section class="card stack" aria-label="Open a file">
        <Opener
          opening={own}
          extensions={[...TABLE_EXTENSIONS, ...JSON_EXTENSIONS]}
          exampleUrl="https://…/model.gguf"
        >
          {opened && <FleetingButton onClick={own.reset}>Back to the sample</FleetingButton>}
        </Opener>
        {own.status === 'done' && <Problem error={opened?.error} />}
        {!opened && <Activity task={sample} doing="Opening the sample" />}
      </section>
      {shown && <Files key={shown} files={shown.files} />}
    </>
  );
}
