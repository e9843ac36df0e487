// The ways to open a file: dropped, chosen, or by its URL.
import type { ComponentChildren } from 'preact';
import { useCallback, useEffect, useState } from 'preact/hooks';
import { Activity } from './activity.js';
import { fileUrl } from './address.js';
import { type Addressed, useAddressed } from './addressed.js';
import { FileChooser, submitTo, TextField } from './fields.js';
import type { Job } from './job.js';
import type { Source } from './source.js';

export type Opening<T> = Addressed<T> & {
  byUrl: boolean;
  openFiles(files: File[]): void;
  openUrl(): void;
};

/** `open` must not change. `key` names the URL that is kept through a reload. */
export function useOpening<T>(
  key: string,
  dropped: File[] | undefined,
  open: (job: Job, sources: Source[]) => Promise<T>,
): Opening<T> {
  const openAt = useCallback(async (job: Job, url: string) => open(job, [fileUrl(url)]), [open]);
  const task = useAddressed(key, '', openAt);
  const [files, setFiles] = useState<File[]>();
  const { run } = task;
  const openFiles = useCallback(
    (chosen: File[]) => {
      setFiles(chosen);
      run((job) => open(job, chosen));
    },
    [run, open],
  );
  useEffect(() => dropped && openFiles(dropped), [dropped, openFiles]);

  function openUrl() {
    setFiles(undefined);
    task.start();
  }

  const start = files ? () => openFiles(files) : openUrl;
  return { ...task, start, byUrl: !files, openFiles, openUrl };
}

interface OpenerProps<T> {
  opening: Opening<T>;
  extensions: string[];
  exampleUrl: string;
  /** Buttons to put beside Open. */
  children?: ComponentChildren;
}

export function Opener<T>({ opening, extensions, exampleUrl, children }: OpenerProps<T>) {
  const { address, setAddress, byUrl, error, openFiles, openUrl } = opening;
  return (
    <>
      <div class="sources">
        <FileChooser look="drop-zone" onChoose={openFiles}>
          <span>
            Drop a file here, or <u>choose one</u>
          </span>
          <small>{extensions.join(' ')}</small>
        </FileChooser>
        <form class="stack" onSubmit={submitTo(openUrl)}>
          <TextField
            label="Or a file’s URL"
            value={address}
            placeholder={exampleUrl}
            error={byUrl ? error : undefined}
            onInput={setAddress}
          >
            <button type="submit" disabled={!address.trim()}>
              Open
            </button>
            {children}
          </TextField>
        </form>
      </div>
      <Activity task={opening} doing="Opening" errorInField={byUrl} />
    </>
  );
}
