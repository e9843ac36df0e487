// Files that are dropped anywhere on the page, which the browser would leave to show them.
import { useEffect, useState } from 'preact/hooks';

export const TABLE_EXTENSIONS = ['.safetensors', '.npy', '.npz', '.gguf', '.onnx', '.tflite'];

export const hasTableExtension = ({ name }: { name: string }): boolean =>
  TABLE_EXTENSIONS.some((end) => name.toLowerCase().endsWith(end));

/** Stands for a dropped folder in which there was nothing to open. */
export const EMPTY_FOLDER = 'inode/directory';

async function tablesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const files: File[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (entries.length === 0) return files.sort((a, b) => a.name.localeCompare(b.name));
    for (const entry of entries as FileSystemFileEntry[]) {
      if (!entry.isFile || !hasTableExtension(entry)) continue;
      files.push(await new Promise<File>(entry.file.bind(entry)));
    }
  }
}

async function filesOf(item: DataTransferItem): Promise<File[]> {
  const entry = item.webkitGetAsEntry();
  if (!entry?.isDirectory) return [item.getAsFile()].filter((file) => file !== null);
  const files = await tablesIn(entry as FileSystemDirectoryEntry).catch(() => []);
  return files.length > 0 ? files : [new File([], entry.name, { type: EMPTY_FOLDER })];
}

/** A folder gives the files of tables that lie directly in it. True during a drag. */
export function useDroppedFiles(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const types = ['dragover', 'dragleave', 'drop'] as const;
    async function handle(event: DragEvent) {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover');
      if (event.type !== 'drop') return;
      const files = (await Promise.all(Array.from(event.dataTransfer.items, filesOf))).flat();
      if (files.length > 0) onDrop(files);
    }
    for (const type of types) addEventListener(type, handle);
    return () => {
      for (const type of types) removeEventListener(type, handle);
    };
  }, [onDrop]);
  return dragging;
}
