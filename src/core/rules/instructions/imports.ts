// missing-import:     @docs/gone.md
// ineffective-import: 詳しくは@規約.mdを参照  →  詳しくは @./規約.md を参照
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { isWithin } from '../../claude/paths';
import { describeSkipReason, describeLoadReason } from '../../instructions/describe';
import {
  escapeSpaces,
  findImportMentions,
  listCandidatePaths,
  computeImportInsertion,
} from '../../instructions/mentions';
import { getLoadedMarkdownFiles } from '../../instructions/model';
import type { InstructionFile, ResolvedMention, Startup } from '../../instructions/model';
import { isTextFile } from '../../instructions/text-files';
import { Note } from '../../model/note';
import { createReplaceFix, createTextFix, getLineLocation, type Finding, type Fix } from '../finding';

const RELATIVE_PREFIX = /^(\.{1,2}|~)\//;
/** Extensions that a handle, decorator or package name is unlikely to end in. */
const UNAMBIGUOUS_EXTENSION = /\.(md|txt|json|ya?ml|toml|ts|py)$/i;

export function checkMissingImports(startup: Startup): Finding[] {
  return checkProseMentions(startup, (note, mention) => {
    const path = findMissingPath(note, mention);
    if (!path) return [];
    const { start, correctedPath } = mention;
    const finding = { severity: 'warning', note, span: { start, end: start + 1 + escapeSpaces(path).length } } as const;
    if (!correctedPath) return [{ ...finding, message: t('{0} does not exist, so nothing is imported.', path) }];
    const message = t('{0} is not found: an import counts from the folder of the file that names it.', path);
    const title = t('Change to {0}', `@${correctedPath}`);
    const fix = createReplaceFix(title, note, finding.span, formatImport(correctedPath));
    return [{ ...finding, message, fixes: () => [fix] }];
  });
}

export function checkIneffectiveImports(startup: Startup): Finding[] {
  const skippedFiles = new Map(startup.files.filter(({ skipReason }) => skipReason).map((file) => [file.path, file]));
  return checkProseMentions(startup, (note, mention) => {
    const { target, intendedPath, existingDirectory, path = '' } = mention;
    if (target) return reportSkippedImport(note, mention, skippedFiles.get(target));
    if (intendedPath) return [reportMalformedImport(note, mention.start, intendedPath)];
    if (existingDirectory !== 'self' || !(RELATIVE_PREFIX.test(path) || path.endsWith('/'))) return [];
    return [{ severity: 'information', note, span: mention, message: t('Claude Code imports files, not folders.') }];
  });
}

function checkProseMentions(startup: Startup, check: (note: Note, mention: ResolvedMention) => Finding[]): Finding[] {
  return getLoadedMarkdownFiles(startup).flatMap(({ note, mentions }) =>
    mentions
      // An `@` directly after one of these characters belongs to an address, a version or a URL.
      .filter(({ isInProse, start }) => isInProse && !/[A-Za-z\d.+/\\-]/.test(note.text[start - 1] ?? ''))
      .flatMap((mention) => check(note, mention)),
  );
}

/** Returns the nonexistent file that `mention` names, or undefined if it may be a handle or a package name. */
function findMissingPath(note: Note, mention: ResolvedMention): string | undefined {
  const { path, start, target, intendedPath, correctedPath, existingDirectory } = mention;
  if (target || intendedPath || existingDirectory === 'self') return undefined;
  const markdownPath = listCandidatePaths(note.text, start).find((name) => /^\S+\.md$/i.test(name));
  // Japanese text follows a filename without a space.
  if (!path || (markdownPath && /^[^!-~]/.test(path.slice(markdownPath.length)))) return markdownPath;
  if (correctedPath || (RELATIVE_PREFIX.test(path) && !path.endsWith('/')) || /\.md$/i.test(path)) return path;
  const isFilePath = path.includes('/')
    ? existingDirectory === 'parent' && /\.\w+$/.test(path) && isTextFile(path)
    : UNAMBIGUOUS_EXTENSION.test(path);
  return isFilePath ? path : markdownPath;
}

function reportSkippedImport(note: Note, mention: ResolvedMention, file: InstructionFile | undefined): Finding[] {
  if (!file?.skipReason) return [];
  const isWarning = ['too-deep', 'too-large', 'unreadable'].includes(file.skipReason.kind);
  if (!isWarning && !['not-text', 'needs-approval'].includes(file.skipReason.kind)) return [];
  const message = `${t('{0} is not imported.', mention.path ?? '')} ${describeSkipReason(file.skipReason, file.path)}`;
  return [{ severity: isWarning ? 'warning' : 'information', note, span: mention, message }];
}

function reportMalformedImport(note: Note, start: number, intendedPath: string): Finding {
  const span = { start, end: start + 1 + intendedPath.length };
  const path = intendedPath.replaceAll('\\ ', ' ');
  const summary = t('{0} is not imported.', path);
  const notTextMessage = `${summary} ${describeSkipReason({ kind: 'not-text' }, path)}`;
  if (!isTextFile(path)) return { severity: 'information', note, span, message: notTextMessage };
  const precedingText = note.text.slice(Math.max(0, start - 80), start);
  const linePrefix = precedingText.slice(precedingText.lastIndexOf('\n') + 1);
  const [lineSuffix = ''] = note.text.slice(span.end, span.end + 80).split('\n', 1);
  const importsPath = (candidate: string): boolean => {
    const mentions = findImportMentions(Note.fromSource('', linePrefix.trimStart() + candidate + lineSuffix));
    return mentions.some((mention) => mention.path?.replace(/^\.\//, '') === path.replace(/^\.\//, ''));
  };
  const text = formatImport(path);
  // Ordered by the size of the edit.
  const repair = [text, `${text} `, ` ${text}`, ` ${text} `].find(importsPath);
  const fixes = repair ? [createReplaceFix(t('Make it an import of {0}', path), note, span, repair)] : [];
  const message = `${summary} ${describeSyntaxError(intendedPath, repair)}`;
  return { severity: 'warning', note, span, message, fixes: () => fixes };
}

function describeSyntaxError(intendedPath: string, repair: string | undefined): string {
  if (!repair) return t('Markdown takes part of the name for formatting.');
  if (repair !== repair.trim()) return t('An import needs a space before the @ and after the path.');
  return repair.startsWith('@./') && !intendedPath.startsWith('./')
    ? t('A path that does not begin with an ASCII letter or digit needs ./ before it.')
    : t('A space in a path needs a backslash before it.');
}

function formatImport(path: string): string {
  return (/^([\w./-]|~\/)/.test(path) ? '@' : '@./') + escapeSpaces(path);
}

// With a CLAUDE.md present, AGENTS.md loads only if CLAUDE.md has the line `@AGENTS.md`.
export function checkHiddenAgents(startup: Startup): Finding[] {
  return startup.files.flatMap((file): Finding[] => {
    const { skipReason, note, realPath } = file;
    // A file above the project does not belong to it, and importing it would require approval.
    if (skipReason?.kind !== 'hidden' || !note || !isWithin(realPath, startup.start, startup.platform)) return [];
    const message = `${t('Claude does not read this file.')} ${describeLoadReason(file)}`;
    return [{ severity: 'warning', ...getLineLocation(note, 0), message, fixes: () => listFixes(startup, file) }];
  });
}

function listFixes({ files, start, platform }: Startup, { path: agentsPath, location }: InstructionFile): Fix[] {
  const defaultPath = join(location.directory, 'CLAUDE.md');
  const claudePaths = [defaultPath, join(location.directory, '.claude', 'CLAUDE.md')];
  const claudeFiles = files.filter(({ path }) => claudePaths.includes(path));
  const note = claudeFiles.find(({ loads, skipReason }) => loads !== 'never' || skipReason?.kind === 'empty')?.note;
  // A CLAUDE.md that links outside the project may be shared with other projects.
  if (note ? !isWithin(note.path, start, platform) : claudeFiles.length > 0) return [];
  const { offset, line } = computeImportInsertion(note?.text ?? '', note?.path ?? defaultPath, agentsPath);
  const target = note ? { note, span: { start: offset, end: offset } } : { path: defaultPath };
  return [createTextFix(t('Import it from CLAUDE.md'), [{ ...target, text: line }])];
}
