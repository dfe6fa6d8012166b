// The preview's documents. They live in memory, so that an editor can save them without conversation text reaching the disk.
import { Disposable, EventEmitter, FileChangeType, FilePermission, FileSystemError, FileType, type FileChangeEvent, type FileStat, type FileSystemProvider, type Uri } from "vscode";

interface File {
  content: Uint8Array;
  writable: boolean;
  mtime: number;
}

function refuse(): never {
  throw FileSystemError.NoPermissions("A preview's files can't be moved or deleted.");
}

export class PreviewFiles implements FileSystemProvider {
  private readonly files = new Map<string, File>();
  private readonly changes = new EventEmitter<FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;

  put(uri: Uri, text: string, writable = false): void {
    this.files.set(uri.path, { content: Buffer.from(text), writable, mtime: Date.now() });
    this.changes.fire([{ type: FileChangeType.Changed, uri }]);
  }

  clear(): void {
    this.files.clear();
  }

  stat(uri: Uri): FileStat {
    if ([...this.files.keys()].some((path) => path.startsWith(`${uri.path}/`))) return { type: FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { content, writable, mtime } = this.file(uri);
    return { type: FileType.File, ctime: 0, mtime, size: content.length, permissions: writable ? undefined : FilePermission.Readonly };
  }

  readFile(uri: Uri): Uint8Array {
    return this.file(uri).content;
  }

  writeFile(uri: Uri, content: Uint8Array): void {
    Object.assign(this.file(uri), { content, mtime: Date.now() });
  }

  watch = () => new Disposable(() => undefined);
  readDirectory = () => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private file(uri: Uri): File {
    const file = this.files.get(uri.path);
    if (!file) throw FileSystemError.FileNotFound(uri);
    return file;
  }
}
