import { executeFix } from '../../src/app/quick-fix';
import type { LoadMode } from '../../src/core/claude/loading';
import type { EditResult } from '../../src/core/change/edit-result';
import { createProposal, type Proposal } from '../../src/core/change/proposal';
import { getOutline } from '../../src/core/model/outline/outline';
import { executeOperation, type Anchor, type Operation } from '../../src/core/operations';
import type { FitOptions } from '../../src/core/planners/make-it-fit/phase';
import { planMakeItFit } from '../../src/core/planners/make-it-fit/plan';
import { Memory } from '../../src/core/model/memory';
import { Note } from '../../src/core/model/note';
import { checkMemory } from '../../src/core/rules/memory/check';
import { runTaskSync } from '../../src/core/task';

export type FileContents = Record<string, string>;

export const NOW = Date.UTC(2027, 0, 2);

/** Returns a snapshot of `files`. `outside` lists other absolute paths that exist. */
export function createMemory(
  files: FileContents,
  { loading = 'project' as LoadMode, project = '', outside = [] as string[], now = NOW, time = NOW } = {},
) {
  const notes = new Map(Object.entries(files).map(([path, text]) => [path, Note.fromSource(path, text, time)]));
  const exists = (path: string) => outside.includes(path) || notes.has(path.replace('/home/m/memory/', ''));
  return new Memory(
    { directory: '/home/m/memory', home: '/home', project: project || undefined, loading, now, exists },
    notes,
  );
}

export const addFrontmatter = (yaml: string, body: string) => `---\n${yaml}\n---\n\n${body}`;

export function createTopicSource(name: string, type = 'project', body = `About ${name}.`, extraYaml = '') {
  const yaml = `name: ${name}\ndescription: what ${name} is about\nmetadata:\n  type: ${type}\n${extraYaml}`;
  return addFrontmatter(yaml.trimEnd(), `${body}\n`);
}

/** Returns an index of `count` one-line entries and their topics, t1.md and so on. */
export function createIndexedTopics(
  count: number,
  getType: (number: number) => string = () => 'project',
): FileContents {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  return {
    'MEMORY.md': numbers.map((number) => `- [Topic ${number}](t${number}.md) — hook ${number}\n`).join(''),
    ...Object.fromEntries(numbers.map((number) => [`t${number}.md`, createTopicSource(`t${number}`, getType(number))])),
  };
}

/** Returns `files` after the verified change that the writer would receive. */
export function applyEdit(files: FileContents, edit: (memory: Memory) => EditResult | Proposal): FileContents {
  const memory = createMemory(files);
  const result = edit(memory);
  const updatedFiles = { ...files };
  for (const { path, after } of ('change' in result ? result : createProposal(memory, result)).change.steps) {
    if (after === null) delete updatedFiles[path];
    else updatedFiles[path] = after;
  }
  return updatedFiles;
}

/** Returns `files` after `operation`. A function receives the snapshot of `files`. */
export function applyOperation(files: FileContents, operation: Operation | ((memory: Memory) => Operation)) {
  return applyEdit(files, (memory) =>
    executeOperation(memory, typeof operation === 'function' ? operation(memory) : operation),
  );
}

export const anchorLine = (memory: Memory, line: number): Anchor => ({ memory, lines: { start: line, end: line + 1 } });

/** Anchors the entry at `index`, which counts from the end if negative. */
export const anchorEntry = (memory: Memory, index: number) => ({
  memory,
  lines: getOutline(memory).entries.at(index)!,
});

/** Returns the findings as `file:line severity rule`. */
export function listFindings(files: FileContents, options?: Parameters<typeof createMemory>[1]) {
  return checkMemory(createMemory(files, options)).map(
    ({ note, span, severity, rule }) => `${note.path}:${note.lines.getLineIndex(span.start) + 1} ${severity} ${rule}`,
  );
}

export function listFixes(files: FileContents, rule: string) {
  return (
    checkMemory(createMemory(files))
      .find((finding) => finding.rule === rule)
      ?.fixes?.() ?? []
  );
}

/** Selects the fix matching `title` from the first finding of `rule` in `files`, and applies it to `currentFiles`. */
export function applyFix(files: FileContents, rule: string, title: RegExp, currentFiles = files) {
  const fix = listFixes(files, rule).find((candidate) => title.test(candidate.title));
  if (!fix)
    throw new Error(
      `No such fix among: ${listFixes(files, rule)
        .map((candidate) => candidate.title)
        .join(' | ')}`,
    );
  return applyEdit(currentFiles, (memory) => executeFix(memory, fix));
}

export function getBody(text: string) {
  return text.replace(/^---\r?\n[^]*?\r?\n---\r?\n\r?\n/, '');
}

/** Runs Make It Fit with the editor's defaults. */
export const runMakeItFit = (memory: Memory, options?: FitOptions) =>
  runTaskSync(planMakeItFit(memory, { startsEarly: true, ...options }));
