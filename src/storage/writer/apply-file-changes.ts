import { rmdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FileChange } from '../../core/change/change';
import { INDEX } from '../../core/model/paths';
import { mergeTexts } from '../../core/text/merge';
import { tryOrUndefined, tryStat } from '../files';
import { yieldToEventLoop } from '../time-slicing';
import { resolveOriginalMtime, type OriginalMtimes } from './original-mtimes';
import { ConcurrentWriteError, copyLateAppends, swapFile, type FileAttributes, type ReplacedFile } from './swap';
import { PERMISSION_BITS, readCurrentContent, readFileMode, resolveWriteTarget } from './target';

const MAX_OPEN_FILES = 64;
/** How long another process has to finish a late write: one through a descriptor opened before the replacement. */
const GRACE_PERIOD_MS = 40;
const MAX_ATTEMPTS = 5;

/** Writes `changes` in order. `applied` holds each change while it is in effect, for a rollback. */
export async function applyFileChanges(
  directory: string,
  changes: readonly FileChange[],
  applied = new Set<FileChange>(),
): Promise<void> {
  const openFiles: ReplacedFile[] = [];
  try {
    for (const change of changes) {
      const replaced = swapFile(change, resolveWriteTarget(directory, change), getAttributes(directory, change));
      applied.add(change);
      if (replaced) openFiles.push(replaced);
      if ((replaced && !copyLateAppends(replaced)) || openFiles.length === MAX_OPEN_FILES)
        await saveLateWrites(openFiles, applied);
      await yieldToEventLoop();
    }
  } finally {
    await saveLateWrites(openFiles, applied);
  }
  for (const change of changes) if (change.after === null) tryOrUndefined(() => removeEmptyParents(directory, change));
}

/** Adds what an undo needs: the original mtime, and a deleted file's `mode` or a created file's `newFolders`. */
export function addUndoMetadata(directory: string, planned: FileChange, mtimes: OriginalMtimes): FileChange {
  const file = resolve(directory, planned.path);
  const oldPath = planned.before === null ? planned.movedFrom : planned.path;
  const stats = oldPath === undefined ? undefined : tryStat(resolve(directory, oldPath));
  const change = stats ? { ...planned, time: resolveOriginalMtime(stats.mtimeMs, mtimes[oldPath ?? '']) } : planned;
  if (change.after === null) return { ...change, mode: readFileMode(file) };
  let missingCount = 0;
  for (let parent = dirname(file); !tryStat(parent) && parent !== dirname(parent); parent = dirname(parent))
    missingCount++;
  return missingCount > 0 ? { ...change, newFolders: missingCount } : change;
}

/** An existing file keeps its mode and owner. A new topic inherits those of the index, the source of its text. */
function getAttributes(directory: string, { path, movedFrom, mode }: FileChange): FileAttributes {
  const original =
    tryStat(resolve(directory, path)) ?? (movedFrom ? tryStat(resolve(directory, movedFrom)) : undefined);
  if (original)
    return { mode: original.mode & PERMISSION_BITS, owner: original, mtime: movedFrom ? original.mtime : undefined };
  const index = isAbsolute(path) ? undefined : tryStat(join(directory, INDEX));
  return { mode: mode ?? (index && (index.mode & 0o666) | 0o200), owner: index };
}

/** Removes a deleted file's parents that are inside `directory` or were created for it. Throws at a non-empty one. */
function removeEmptyParents(directory: string, { path, newFolders = 0 }: FileChange): void {
  let remainingCount = isAbsolute(path) ? newFolders : path.split('/').length - 1;
  for (let parent = dirname(resolve(directory, path)); remainingCount-- > 0; parent = dirname(parent))
    if (tryStat(parent)) rmdirSync(parent);
}

/**
 * Rereads and releases `openFiles`, and empties that array. A late append is copied to the new file. A late rewrite
 * replaces the new file and throws `ConcurrentWriteError`.
 */
async function saveLateWrites(openFiles: ReplacedFile[], applied = new Set<FileChange>()): Promise<void> {
  if (openFiles.length === 0) return;
  await sleep(GRACE_PERIOD_MS);
  const replacedFiles = openFiles.splice(0);
  try {
    const rewrittenFiles = replacedFiles.filter((replaced) => !copyLateAppends(replaced));
    for (const replaced of rewrittenFiles) await saveLateRewrite(replaced, applied);
    if (rewrittenFiles[0]) throw new ConcurrentWriteError(rewrittenFiles[0].change.path);
  } finally {
    for (const { original } of replacedFiles) original.release();
  }
}

/** Writes the late content to `file`. If the new file was rewritten too, merges both or saves a conflict copy. */
async function saveLateRewrite(replaced: ReplacedFile, applied: Set<FileChange>): Promise<void> {
  const { change, file, original, lastReadBytes } = replaced;
  const lateBytes = original.read();
  const lateText = lateBytes.toString(change.encoding);
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const current = readCurrentContent(dirname(file), { ...change, path: file });
    const isAsWritten = change.after === null ? current === null : current?.startsWith(change.after);
    const before = isAsWritten ? change.after : current;
    const after = isAsWritten ? lateText : mergeTexts(lastReadBytes.toString(change.encoding), current ?? '', lateText);
    if (after === undefined) break;
    try {
      const replacedAgain = swapFile({ ...change, before, after }, file, { mode: readFileMode(file) });
      if (isAsWritten) applied.delete(change);
      return await saveLateWrites(replacedAgain ? [replacedAgain] : []);
    } catch (error) {
      if (!(error instanceof ConcurrentWriteError)) throw error;
    }
  }
  // The rule conflict-marker reports a file with this name.
  const copyPath = file.replace(/(\.\w+)?$/, ` (conflicted copy ${Date.now()})$1`);
  writeFileSync(copyPath, lateBytes, { flag: 'wx', mode: readFileMode(file) });
}
