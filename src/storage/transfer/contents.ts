import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../../core/errors';
import { formatNumber } from '../../core/format';
import { INPUT_LIMITS } from '../../core/limits';
import { Memory } from '../../core/model/memory';
import { describeReadProblem, type Note } from '../../core/model/note';
import { INDEX } from '../../core/model/paths';
import type { DirectoryContents, TransferredFile } from '../../core/planners/transfer/contents';
import { listDirectoryEntries, tryOrUndefined } from '../files';
import type { HostEnvironment } from '../host';
import type { MemoryLocation } from '../location';
import { createMemoryContext, readNotes } from '../read-memory';
import { readNote } from '../read-note';
import { yieldToEventLoop } from '../time-slicing';
import { resolveWriteTarget } from '../writer/target';

/** Reads every file in `location`, including those that are not notes. */
export async function readContents(host: HostEnvironment, location: MemoryLocation): Promise<DirectoryContents> {
  const notes = new Map<string, Note>();
  for (const note of readNotes(host, location.path)) {
    const { problem, isOutside } = note.file;
    const isUnreadable = problem && problem !== 'not-utf8';
    if (isUnreadable && note.path === INDEX)
      throw new UserError('unreadable', describeReadProblem(join(location.path, INDEX), problem));
    if (!isUnreadable && !isOutside) notes.set(note.path, note);
    // Evaluates the lazy `references` one note at a time, so that planning does not block the thread to parse them all.
    if (note.references) await yieldToEventLoop();
  }

  const files = new Map<string, TransferredFile>();
  const immovable: string[] = [];
  const { directoryEntries, directoryBytes } = INPUT_LIMITS;
  const prefixes = [''];
  let totalSize = 0;
  for (const prefix of prefixes) {
    for (const entry of listDirectoryEntries(join(location.path, prefix))) {
      const path = prefix + entry.name;
      if (entry.isDirectory() && entry.name !== '.git') {
        prefixes.push(`${path}/`);
        continue;
      }
      const note = notes.get(path) ?? (entry.isFile() ? readNote(join(location.path, path), path) : undefined);
      const file = note && toTransferredFile(location.path, note);
      if (file) files.set(path, file);
      else immovable.push(path);
      totalSize += file?.content.length ?? 0;
      if (files.size > directoryEntries || totalSize > directoryBytes) {
        const limits = [formatNumber(directoryEntries), directoryBytes / 2 ** 20];
        const message = t('{0} exceeds the transfer limit of {1} files or {2} MiB.', location.path, ...limits);
        throw new UserError('not-applicable', message);
      }
      await yieldToEventLoop();
    }
  }
  return { memory: new Memory(createMemoryContext(host, location), notes), files, immovable };
}

function toTransferredFile(directory: string, { file }: Note): TransferredFile | undefined {
  const path = join(directory, file.path);
  const isCopyOnly = !tryOrUndefined(() => resolveWriteTarget(directory, { path, before: '', after: null }));
  if (file.problem === 'not-utf8') return { content: readFileSync(path, 'latin1'), encoding: 'latin1', isCopyOnly };
  return file.problem ? undefined : { content: file.source, isCopyOnly };
}
