import { join } from 'node:path';
import { getErrorMessage } from '../../core/errors';
import { describeReadProblem, type Note } from '../../core/model/note';
import { getCodexHome } from '../codex';
import type { HostEnvironment } from '../host';
import type { MemoryLocation } from '../location';
import { readNotes } from '../read-memory';

/** A directory that search covers. */
export type SearchDirectory = Pick<MemoryLocation, 'path' | 'name'> & { isReadOnly?: boolean };

export interface NoteInDirectory {
  directory: SearchDirectory;
  note: Note;
}

/** Codex generates these files itself, so they are never written. */
export function getCodexSearchDirectory(host: HostEnvironment): SearchDirectory {
  return { path: join(getCodexHome(host), 'memories'), name: 'Codex', isReadOnly: true };
}

/** The notes of many directories. A later `read` parses only the files that have changed. */
export class NoteCache {
  /** An error message for each directory or file that the last `read` skipped. */
  failures: string[] = [];
  private notesByDirectory = new Map<string, Map<string, Note>>();

  constructor(private readonly host: HostEnvironment) {}

  /** Yields one note at a time, so that the caller can yield to the event loop. */
  *read(directories: readonly SearchDirectory[]): Generator<NoteInDirectory> {
    const updated = new Map<string, Map<string, Note>>();
    this.failures = [];
    for (const directory of directories) {
      const notes = new Map<string, Note>();
      updated.set(directory.path, notes);
      try {
        for (const note of readNotes(this.host, directory.path, this.notesByDirectory.get(directory.path))) {
          notes.set(note.path, note);
          if (note.file.problem && note.file.problem !== 'too-dense')
            this.failures.push(describeReadProblem(join(directory.path, note.path), note.file.problem));
          // A checked-in symlink must not expose a file outside the directory.
          if (!note.file.isOutside) yield { directory, note };
        }
      } catch (error) {
        this.failures.push(getErrorMessage(error));
      }
    }
    this.notesByDirectory = updated;
  }
}
