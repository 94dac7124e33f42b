import { accessSync, constants, lstatSync, readFileSync, type Stats } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { FileChange } from '../../core/change/change';
import { INDEX, isMarkdown } from '../../core/model/paths';
import { describeReadProblem } from '../../core/model/note';
import { UserError } from '../../core/errors';
import { tryStat } from '../files';
import { getRelativePath, resolveRealPath } from '../paths';
import { readNote } from '../read-note';

export const PERMISSION_BITS = 0o7777;

/** Returns the real path that a change to `path` writes. Throws if that file must not or cannot be written. */
export function resolveWriteTarget(directory: string, { path, before, after }: FileChange): string {
  const createError = (message: string): UserError => new UserError('not-writable', message);
  const absolutePath = resolve(directory, path);
  const realPath = resolveRealPath(absolutePath);
  // The index may be a symlink into the user's dotfiles. No other symlink may redirect a write out of `directory`.
  const mayBeExternal = isAbsolute(path) || (path === INDEX && isMarkdown(realPath));
  if (!mayBeExternal && getRelativePath(resolveRealPath(directory), realPath) === undefined)
    throw createError(t('{0} resolves to {1}, which is outside the memory folder.', path, realPath));
  if ((before === null || after === null) && lstatSync(absolutePath, { throwIfNoEntry: false })?.isSymbolicLink())
    throw createError(t('{0} is a symbolic link. Move or remove it manually.', path));
  const stats = tryStat(realPath);
  if (!stats) return realPath;
  if (!stats.isFile()) throw createError(describeReadProblem(path, 'not-a-file'));
  // A rename would replace a read-only file, ignoring its mode.
  if (!isWritable(realPath, stats)) throw createError(t('{0} is read-only. Nothing was changed.', path));
  // An atomic rename breaks hard links: the other paths would keep the old content.
  if (stats.nlink > 1 && basename(path) === INDEX)
    throw createError(t('{0} is a hard link, which an atomic rename would break. Use a symbolic link instead.', path));
  return realPath;
}

/** Returns the file's content in the representation of `FileChange.before`: null if the file does not exist. */
export function readCurrentContent(directory: string, { path, encoding }: FileChange): string | null {
  const note = readNote(resolve(directory, path), path);
  if (encoding && note?.file.problem === 'not-utf8') return readFileSync(resolve(directory, path), encoding);
  if (note?.file.problem) throw new UserError('unreadable', describeReadProblem(path, note.file.problem));
  return note?.file.source ?? null;
}

export function readFileMode(file: string): number | undefined {
  const stats = tryStat(file);
  return stats && stats.mode & PERMISSION_BITS;
}

function isWritable(file: string, { mode }: Stats): boolean {
  try {
    accessSync(file, constants.W_OK);
    return (mode & 0o222) !== 0;
  } catch {
    return false;
  }
}
