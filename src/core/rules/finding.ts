import { memoize } from '../collections';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import type { Operation } from '../operations';
import type { TextEdit } from '../operations/edit-text';
import type { Span } from '../text/lines';

export type Severity = 'error' | 'warning' | 'information' | 'hint';

export interface Fix {
  title: string;
  /** A question that only the user can answer, with a suggested answer. */
  question?: { prompt: string; guess: string };
  /** Executed on the current snapshot, which may be newer than the finding's. A function receives the answer to `question`. */
  operations: readonly Operation[] | ((answer: string) => readonly Operation[]);
}

export interface Finding {
  severity: Severity;
  note: Note;
  /** Offsets in the note. */
  span: Span;
  message: string;
  /** Computed only when needed. */
  fixes?: () => Fix[];
}

export interface RuleFinding extends Finding {
  /** The rule's code. */
  rule: string;
}

/** Rules by their codes. */
export type Rules<Snapshot> = Record<string, (snapshot: Snapshot) => Finding[]>;

/** Returns a rule that checks each note separately, and caches its findings in topics while only the index changes. */
export function createNoteRule(check: (note: Note) => Finding[]): (memory: Memory) => Finding[] {
  const checkTopics = memoize((topics: Note[]) => topics.flatMap(check));
  return ({ index, topics }) => [...check(index), ...checkTopics(topics)];
}

export function runRules<Snapshot>(rules: Rules<Snapshot>, snapshot: Snapshot): RuleFinding[] {
  return Object.entries(rules).flatMap(([rule, check]) =>
    check(snapshot).map(({ severity, note, span, message, fixes }) => ({ rule, severity, note, span, message, fixes })),
  );
}

export function getFixOperations({ operations }: Fix, answer = ''): readonly Operation[] {
  return typeof operations === 'function' ? operations(answer) : operations;
}

export function createFix(title: string, operation: Operation): Fix {
  return { title, operations: [operation] };
}

/** Returns a fix of literal edits, which the history records under the fix's `title`. */
export function createTextFix(title: string, edits: readonly TextEdit[]): Fix {
  return createFix(title, { op: 'edit-text', title, edits });
}

export function createReplaceFix(title: string, note: Note, span: Span, replacement: string): Fix {
  return createTextFix(title, [{ note, span, text: replacement }]);
}

export function getLineLocation(note: Note, line: number): Pick<Finding, 'note' | 'span'> {
  // Most findings of a topic are on its first line, which is found without building the line table.
  const end = line === 0 ? note.text.search(/\r?\n|$/) : note.lines.getEndOffset(line);
  return { note, span: { start: line === 0 ? 0 : note.lines.getStartOffset(line), end } };
}

export function createLineFinding(severity: Severity, note: Note, line: number, message: string): Finding {
  return { severity, ...getLineLocation(note, line), message };
}
