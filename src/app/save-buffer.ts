// Writes an editor buffer through the writer. An editor's own save normalises line endings, trims whitespace and can
// overwrite a newer file.
import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { normalizeLineEnds } from '../core/claude/top-level';
import { UserError } from '../core/errors';
import { describeReadProblem } from '../core/model/note';
import { restoreLineEnds } from '../core/text/merge';
import { computeShortHash } from '../storage/hash';
import { getRelativePath } from '../storage/paths';
import { readNote } from '../storage/read-note';
import { writeChange } from './apply-change';
import type { MemoryTarget } from './target';

export interface TextBuffer {
  /** Absolute path. It may be outside the memory directory. */
  file: string;
  text: string;
  /** `hashBufferText` of the buffer when it last matched `file`, if that is known. */
  baseHash?: string;
}

/** Ignores line endings, which editors normalise. */
export function hashBufferText(text: string): string {
  return computeShortHash(normalizeLineEnds(text));
}

/** Returns the text of `file` without its BOM, or undefined if it does not exist. */
export function readSavedText(file: string): string | undefined {
  return readNote(file, '')?.text;
}

/** Writes `text` with the BOM and line endings of `file`. Throws if `file` has changed since `baseHash`. */
export async function saveBuffer(target: MemoryTarget, { file, text, baseHash }: TextBuffer): Promise<void> {
  const name = basename(file);
  await writeChange(target, () => {
    const note = readNote(file, name);
    if (note?.file.problem) throw new UserError('unreadable', describeReadProblem(name, note.file.problem));
    if (!note || ![hashBufferText(text), baseHash].includes(hashBufferText(note.text))) {
      throw new UserError(
        'concurrent-modification',
        t(
          '{0} has unsaved edits and has also changed on disk. Save or revert it, then retry. Nothing was changed.',
          name,
        ),
      );
    }
    const before = note.file.source;
    const after = note.withText(restoreLineEnds(note.text, text)).file.source;
    const path = getRelativePath(target.location.path, file) ?? file;
    const steps = before === after ? [] : [{ path, before, after }];
    return { title: t('Saved your typing in {0}', name), steps, source: 'typing' };
  });
}
