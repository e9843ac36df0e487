// Tables: the ways to choose a file, and the file that is chosen.
import { useCallback, useEffect, useState } from 'preact/hooks';
import { TABLE_EXTENSIONS } from '../common/drop.js';
import { FileChooser, submitTo, TextField } from '../common/fields.js';
import type { Job } from '../common/job.js';
import { useLatest, useTask } from '../common/task.js';
import { Activity, Problem } from '../common/widgets.js';
import { OpenFile } from './open-file.js';
import { fileUrl, type Opened, type OpenedFile, openAll } from './opening.js';
import { nameOf, SAMPLE } from './source.js';

const openSample = (job: Job) => openAll(job, [SAMPLE]);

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
  const own = useTask<Opened>();
  const [url, setUrl] = useState('');
  const [byUrl, setByUrl] = useState(false);
  const { run, value: opened } = own;

  const openFiles = useCallback(
    (files: File[]) => {
      setByUrl(false);
      run((job) => openAll(job, files));
    },
    [run],
  );
  useEffect(() => dropped && openFiles(dropped), [dropped, openFiles]);
  useEffect(() => () => opened?.worker.stop(), [opened]);

  function openUrl() {
    setByUrl(true);
    run(async (job) => openAll(job, [fileUrl(url)]));
  }

  const shown = opened ?? sample.value;
  return (
    <>
      <section class="card stack" aria-label="Open a file">
        <div class="sources">
          <FileChooser look="drop-zone" onChoose={openFiles}>
            <span>
              Drop a file here, or <u>choose one</u>
            </span>
            <small>{TABLE_EXTENSIONS.join(' ')}</small>
          </FileChooser>
          <form class="stack" onSubmit={submitTo(openUrl)}>
            <TextField
              label="Or a file’s URL"
              value={url}
              placeholder="https://…/model.gguf"
              error={byUrl ? own.error : undefined}
              onInput={setUrl}
            >
              <button type="submit" disabled={!url.trim()}>
                Open
              </button>
              {opened && (
                <button type="button" onClick={own.reset}>
                  Back to the sample
                </button>
              )}
            </TextField>
          </form>
        </div>
        <Activity task={own} doing="Opening" errorInField={byUrl} />
        {own.status === 'done' && <Problem error={opened?.error} />}
        {!opened && <Activity task={sample} doing="Opening the sample" />}
      </section>
      {shown && <Files key={shown} files={shown.files} />}
    </>
  );
}
