import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import { describeReadProblem, findConflictOffsets, Note } from '../model/note';
import { INDEX, isAbsolutePath, normalizePathKey } from '../model/paths';
import { convertLineEnds, detectLineEnd, type Span } from '../text/lines';
import type { EditResult } from './edit-result';

type Splice = Span & { text: string };

/**
 * Collects edits against one snapshot, so that all of them can use its line numbers and offsets. A note with an
 * absolute path is a file outside the memory directory.
 */
export class EditBuilder {
  /** Lines that verification allows to disappear. */
  readonly rewrittenLines = new Set<string>();
  private readonly edits = new Map<Note, Splice[]>();
  private readonly appendedText = new Map<Note, string>();
  /** Created notes by path, and null for removed ones. */
  private readonly replacedNotes = new Map<string, Note | null>();
  private readonly newPaths = new Map<Note, string>();
  private readonly allocationCounts = new Map<string, number>();
  private readonly reservedPathKeys = new Set<string>();

  constructor(readonly memory: Memory) {}

  /** Replaces whole lines; an empty span inserts. Verification fails if a removed line occurs nowhere else. */
  replaceLines(note: Note, span: Span, lines: readonly string[]): void {
    const lineEnd = detectLineEnd(note.text);
    const text = lines.map((line) => line + lineEnd).join('');
    // Offsets assume a final line end. If the note has none, `applyEdits` adds one temporarily.
    const getOffset = (line: number): number =>
      note.lines.getStartOffset(line) + (line >= note.lines.count && lacksFinalLineEnd(note) ? lineEnd.length : 0);
    this.addEdit(note, { start: getOffset(span.start), end: getOffset(span.end), text });
  }

  insertLines(note: Note, line: number, lines: readonly string[]): void {
    this.replaceLines(note, { start: line, end: line }, lines);
  }

  /** Replaces the text between the offsets of `span`, and allows its lines to change. */
  reword(note: Note, span: Span, text: string): void {
    this.allowRemoval(note, { start: note.lines.getLineIndex(span.start), end: note.lines.getLineIndex(span.end) + 1 });
    this.addEdit(note, { start: span.start, end: span.end, text });
  }

  /** Allows these lines to be removed without occurring elsewhere. */
  allowRemoval(note: Note, { start, end }: Span): void {
    for (let line = start; line < end; line++) this.rewrittenLines.add(note.lines.getLine(line));
  }

  /** Appends `text` to `note` as a new paragraph. */
  append(note: Note, text: string): void {
    assertWritable(note);
    const lineEnd = detectLineEnd(note.text);
    const previousText = this.appendedText.get(note) ?? '';
    const tail = (note.text.slice(-4) + previousText).slice(-4);
    const gap = !tail || /\n\r?\n$/.test(tail) ? '' : tail.endsWith('\n') ? '\n' : '\n\n';
    const paragraph = gap + text + (text.endsWith('\n') ? '' : '\n');
    this.appendedText.set(note, previousText + convertLineEnds(paragraph, lineEnd));
  }

  hasAppendedTo(note: Note): boolean {
    return this.appendedText.has(note);
  }

  /** Moves `note`, including its edits, to `path`. */
  move(note: Note, path: string): void {
    this.remove(note);
    this.reservedPathKeys.add(normalizePathKey(path));
    this.newPaths.set(note, path);
  }

  /** Returns `path`, or a numbered variant if it is unavailable or `isAcceptable` rejects it. */
  allocatePath(path: string, separator = '-', isAcceptable: (path: string) => boolean = () => true): string {
    // The count keeps many topics of one name from each retrying every number.
    const number = (this.allocationCounts.get(path) ?? 0) + 1;
    this.allocationCounts.set(path, number);
    const isUsable = (candidate: string): boolean => this.isPathAvailable(candidate) && isAcceptable(candidate);
    return findAvailablePath(path, isUsable, separator, number);
  }

  create(path: string, source: string, time = this.memory.context.now): void {
    this.reservedPathKeys.add(normalizePathKey(path));
    this.replacedNotes.set(path, Note.fromSource(path, source, time));
  }

  remove(note: Note): void {
    assertWritable(note);
    this.replacedNotes.set(note.path, null);
  }

  /** Whether creating `path` would overwrite no file, even on a case-insensitive file system. */
  isPathAvailable(path: string): boolean {
    const { catalog, context } = this.memory;
    if (this.reservedPathKeys.has(normalizePathKey(path)) || catalog.findEquivalentPath(path)) return false;
    return !context.exists(`${context.directory}/${path}`);
  }

  /** Returns `note` with the edits collected so far. */
  getEditedNote(note: Note): Note {
    return note.withText(applyEdits(note, this.edits.get(note) ?? []) + (this.appendedText.get(note) ?? ''));
  }

  finish(title: string, overrides: Partial<EditResult> = {}): EditResult {
    const editedNotes = [...new Set([...this.edits.keys(), ...this.appendedText.keys()])];
    const notes = new Map<string, Note | null>(editedNotes.map((note) => [note.path, this.getEditedNote(note)]));
    for (const [note, path] of this.newPaths)
      notes.set(path, new Note({ ...(notes.get(note.path) ?? note).file, path }));
    const changes = [...new Map([...notes, ...this.replacedNotes])];
    const externalChanges = changes.flatMap(([path, newNote]) => {
      if (!isAbsolutePath(path)) return [];
      const before = editedNotes.find((note) => note.path === path)?.file.source ?? null;
      return { path, before, after: newNote?.file.source ?? null };
    });
    return {
      title,
      after: this.memory.withNotes(new Map(changes.filter(([path]) => !isAbsolutePath(path)))),
      externalChanges,
      rewrittenLines: this.rewrittenLines,
      renamed: new Map([...this.newPaths].map(([note, path]) => [path, note.path])),
      ...overrides,
    };
  }

  private addEdit(note: Note, edit: Splice): void {
    const edits = this.edits.get(note);
    if (edits) edits.push(edit);
    else {
      assertWritable(note);
      this.edits.set(note, [edit]);
    }
  }
}

/** Returns the reason that `note` must not be edited, or undefined if it may be. */
export function getUnwritableReason(note: Note): string | undefined {
  const { problem, isOutside, isReadOnly } = note.file;
  if (problem) return describeReadProblem(note.path, problem);
  if (isReadOnly) return t('{0} is read-only. Nothing was changed.', note.path);
  if (isOutside && note.path !== INDEX) return t('{0} is a link to a file outside the memory folder.', note.path);
  if (findConflictOffsets(note).length === 0) return undefined;
  return t('{0} has an unresolved git conflict. Resolve it first.', note.path);
}

export function assertWritable(note: Note): void {
  const reason = getUnwritableReason(note);
  if (reason) throw new UserError('not-writable', reason);
}

function lacksFinalLineEnd({ text }: Note): boolean {
  return text !== '' && !text.endsWith('\n');
}

function applyEdits(note: Note, edits: readonly Splice[]): string {
  const needsLineEnd = lacksFinalLineEnd(note);
  const source = needsLineEnd ? note.text + detectLineEnd(note.text) : note.text;
  let result = '';
  let offset = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < offset) throw new Error(`Overlapping edits in ${note.path}`);
    result += source.slice(offset, start) + text;
    offset = end;
  }
  result += source.slice(offset);
  return needsLineEnd ? result.replace(/\r?\n$/, '') : result;
}

/** Returns the first of `a.md`, `a-2.md`, `a-3.md`… that `isAvailable` accepts, counting from `firstNumber`. */
export function findAvailablePath(
  path: string,
  isAvailable: (path: string) => boolean,
  separator = '-',
  firstNumber = 1,
): string {
  const extension = posix.extname(path);
  const stem = path.slice(0, path.length - extension.length);
  for (let number = firstNumber; ; number++) {
    const candidate = number === 1 ? path : `${stem}${separator}${number}${extension}`;
    if (isAvailable(candidate)) return candidate;
  }
}
