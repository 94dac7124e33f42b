import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync, type Stats } from 'node:fs';
import { INPUT_LIMITS } from '../core/limits';
import { Note, type NoteFile } from '../core/model/note';
import { resolveOriginalMtime, type OriginalMtime } from './writer/original-mtimes';
import { isNotFoundError } from './errors';
import { readText, getFingerprint } from './files';

/** Timestamps have limited resolution, so a file modified this recently can change again without a new fingerprint. */
const MIN_FINGERPRINT_AGE_MS = 2000;

const fingerprints = new WeakMap<Note, string>();

/**
 * Reads the note at `file`. Returns `cached` if the file is unchanged, and undefined if it is missing. Never throws.
 */
export function readNote(
  file: string,
  path: string,
  cached?: Note,
  isOutside = false,
  originalMtime?: OriginalMtime,
): Note | undefined {
  let stats: Stats | undefined;
  let content: Pick<NoteFile, 'source' | 'problem'>;
  try {
    stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (cached && fingerprints.get(cached) === getFingerprint(stats)) return cached;
    content = readSource(file, stats);
  } catch (error) {
    if (isNotFoundError(error)) return undefined;
    content = { source: '', problem: 'no-access' };
  }
  const { source, problem } = content;
  const time = resolveOriginalMtime(stats?.mtimeMs ?? 0, originalMtime);
  const isReadOnly = !!stats && (stats.mode & 0o222) === 0;
  const previous = cached?.file;
  const isUnchanged =
    previous?.source === source &&
    previous.problem === problem &&
    previous.mtimeMs === time &&
    previous.isReadOnly === isReadOnly;
  const note =
    cached && isUnchanged
      ? cached
      : new Note({ path, source, problem, mtimeMs: time, byteLength: stats?.size ?? 0, isOutside, isReadOnly });
  // A failed read is not cached: a locked file can become readable without a change of fingerprint.
  if (stats && problem !== 'no-access' && Date.now() - stats.ctimeMs > MIN_FINGERPRINT_AGE_MS)
    fingerprints.set(note, getFingerprint(stats));
  return note;
}

function readSource(file: string, stats: Stats): Pick<NoteFile, 'source' | 'problem'> {
  if (!stats.isFile()) return { source: '', problem: 'not-a-file' };
  if (stats.size > INPUT_LIMITS.fileBytes) return { source: '', problem: 'too-large' };
  const source = readText(file);
  if (isTooDense(source)) return { source, problem: 'too-dense' };
  // UTF-16 without a BOM can be valid UTF-8, but contains NULs.
  const isText = !source.includes('\0') && (!source.includes('\uFFFD') || isUtf8(readFileSync(file)));
  return { source, problem: isText ? undefined : 'not-utf8' };
}

function isTooDense(source: string): boolean {
  if (source.length <= INPUT_LIMITS.fileMarks) return false;
  const markerPattern = /[\n>|[]|[-*+] |\d[.)] |\.md/g;
  for (let remainingCount: number = INPUT_LIMITS.fileMarks; markerPattern.test(source); remainingCount--)
    if (remainingCount === 0) return true;
  return false;
}

/** Returns undefined if the file was modified within `MIN_FINGERPRINT_AGE_MS` of being read. */
export function getNoteFingerprint(note: Note): string | undefined {
  return fingerprints.get(note);
}
