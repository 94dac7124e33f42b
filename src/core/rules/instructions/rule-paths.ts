// unscoped-rule:     globs: *.ts      →  paths: "*.ts"
// unmatched-paths:   paths: ./lib/**  →  paths: lib/**
// long-instructions: `## API handlers` moves, verbatim, to .claude/rules/api-handlers.md with `paths: src/api/**`
import { basename, dirname, join } from 'node:path';
import { t } from '@vscode/l10n';
import { slug } from 'github-slugger';
import { findAvailablePath } from '../../change/edit-builder';
import { findDroppedFrontmatter } from '../../claude/loading';
import { isWithin } from '../../claude/paths';
import { findMostCommon } from '../../collections';
import { UserError } from '../../errors';
import { formatLineCount, formatNumber } from '../../format';
import { getLoadedContent } from '../../instructions/cost';
import { getLoadedMarkdownFiles, type Startup, type LoadedFile } from '../../instructions/model';
import { getRulePaths, formatPathsField, parsePatternList } from '../../instructions/scope';
import { Note } from '../../model/note';
import { normalizePathKey } from '../../model/paths';
import { getHeadingText } from '../../model/summary';
import { isPortableName } from '../../operations/new-topic';
import { detectLineEnd, type Span } from '../../text/lines';
import { createTextFix, createReplaceFix, getLineLocation, type Finding, type Fix } from '../finding';

const MAX_RECOMMENDED_LINES = 200;
const MAX_FIXES = 5;
const MAX_HEADINGS = 1000;
const MAX_YAML_LENGTH = 16_384;
const FIELD_VALUE = String.raw`(.*(?:\r?\n(?:[ \t]*-.*|[ \t]*#.*|[ \t]*(?=\r?\n)))*)`;
const PATHS_FIELD = new RegExp(`^(paths):${FIELD_VALUE}`, 'im');
/** The keys that Cursor and Copilot use instead of `paths`. */
const FOREIGN_FIELD = new RegExp(`^(path|globs?|applyTo):${FIELD_VALUE}`, 'im');

export function checkUnscopedRules(startup: Startup): Finding[] {
  return getLoadedMarkdownFiles(startup).flatMap(({ note, location, importedBy, scope }): Finding[] => {
    if (!location.isRule || importedBy || scope) return [];
    const whitespace = { start: 0, end: note.text.length - note.text.trimStart().length };
    const text = note.text.slice(whitespace.end);
    const block = findDroppedFrontmatter(text);
    const yaml = block ? text.slice(block.start, block.end).slice(0, MAX_YAML_LENGTH) : '';
    const match = PATHS_FIELD.exec(yaml) ?? FOREIGN_FIELD.exec(yaml);
    const [field = '', key = '', value = ''] = match ?? [];
    if (!block || !match || /^alwaysApply: *true/m.test(yaml) || matchesEveryFile(value)) return [];

    const start = whitespace.end + block.start + match.index;
    const end = start + field.length;
    const replacement = `paths:${quotePatterns(value)}`;
    const edits = [
      { note, span: whitespace, text: '' },
      { note, span: { start, end }, text: replacement },
    ];
    const repaired = note.withText(note.text.slice(whitespace.end, start) + replacement + note.text.slice(end));
    const fixes = getRulePaths(repaired) ? [createTextFix(t('Make the rule load only for these paths'), edits)] : [];
    const span = { start, end: start + key.length };
    return [{ severity: 'warning', note, span, message: describeCause(note, key), fixes: () => fixes }];
  });
}

function matchesEveryFile(value: string): boolean {
  return /^(\*\*(\/\*\*?)?|null)?$/.test(value.replace(/#.*/g, '').replace(/[\s"'[\]-]/g, ''));
}

function describeCause({ text }: Note, key: string): string {
  if (key !== 'paths') return t('This rule loads always: Claude Code reads “paths”, not “{0}”.', key);
  return text.startsWith('---')
    ? t('This rule loads always, because its frontmatter is not valid YAML. A pattern in a list needs quotes.')
    : t('This rule loads always, because frontmatter must begin on the first line.');
}

/** Quotes every pattern in the YAML `value`, preserving comments and line ends. */
function quotePatterns(value: string): string {
  const quoteScalar = (scalar: string): string => {
    const [pattern = ''] = scalar.split(/(?:^|\s)#/, 1).map((part) => part.trimEnd());
    const comment = scalar.slice(pattern.length);
    if (/^(["']).*\1, *["']/.test(pattern)) return `[${pattern}]${comment}`;
    if (/^\[["'].*\]$|^["']|^$/.test(pattern)) return scalar;
    return JSON.stringify(pattern.replace(/^\[(.*)\]$/, '$1')) + comment;
  };
  return value
    .replace(/^[ \t]*(.+)/, (_, scalar: string) => ` ${quoteScalar(scalar)}`)
    .replace(/(\n[ \t]*-)[ \t]*(.+)/g, (_, marker: string, scalar: string) => `${marker} ${quoteScalar(scalar)}`);
}

export function checkUnmatchedPaths(startup: Startup): Finding[] {
  return getLoadedMarkdownFiles(startup).flatMap(({ note, scope }): Finding[] => {
    if (!scope) return [];
    const dotPatterns = new Set(scope.paths.filter((pattern) => /^\.\/./.test(pattern)));
    if (dotPatterns.size > 0) return [...dotPatterns].map((pattern) => reportDotPattern(note, pattern));
    if (!startup.unmatchedScopes.has(scope)) return [];
    const message = t('No file in the project matches {0}, so this rule never loads.', scope.paths.join(', '));
    return [{ severity: 'warning', note, span: findInPathsField(note, 'paths'), message }];
  });
}

function reportDotPattern(note: Note, pattern: string): Finding {
  const span = findInPathsField(note, pattern);
  const message = t('A pattern that begins with ./ matches nothing.');
  const suffix = pattern.slice(2);
  const isQuoted = /["']/.test(note.text[span.start - 1] ?? '');
  // Keeps a leading `/` if the pattern would otherwise match at any depth, or be invalid as unquoted YAML.
  const corrected = /\/./.test(suffix) && (isQuoted || /^[\p{L}\p{N}._]/u.test(suffix)) ? suffix : `/${suffix}`;
  const fixes = span.end > span.start ? [createReplaceFix(t('Change to {0}', corrected), note, span, corrected)] : [];
  return { severity: 'warning', note, span, message, fixes: () => fixes };
}

/** Searches the frontmatter from its `paths` key on. Returns an empty span if `searchText` does not occur. */
function findInPathsField({ text }: Note, searchText: string): Span {
  const yaml = text.slice(0, findDroppedFrontmatter(text)?.end);
  const start = yaml.indexOf(searchText, yaml.search(/^["']?paths/m));
  return start < 0 ? { start: 0, end: 0 } : { start, end: start + searchText.length };
}

export function checkLongInstructions(startup: Startup): Finding[] {
  return getLoadedMarkdownFiles(startup).flatMap((file): Finding[] => {
    const { lines } = getLoadedContent(file.note);
    if (file.scope || lines <= MAX_RECOMMENDED_LINES) return [];
    const message = t(
      'All {0} lines load, but Claude follows files under 200 lines better. A rule with “paths” loads only when needed; an import saves nothing.',
      formatNumber(lines),
    );
    const fixes = (): Fix[] => listFixes(startup, file);
    return [{ severity: 'information', ...getLineLocation(file.note, 0), message, fixes }];
  });
}

function listFixes(startup: Startup, file: LoadedFile): Fix[] {
  const directory = findRulesDirectory(startup, file);
  if (!directory) return [];
  const { note } = file;
  return findMovableSections(file).map(({ heading, ...movedLines }): Fix => {
    const lineCount = formatLineCount(movedLines.end - movedLines.start);
    const title = t('Move “{0}” ({1}) to a rule for certain paths…', heading, lineCount);
    const prompt = t('For which files should “{0}” load? For example: src/api/**, *.sql', heading);
    const body = note.lines.slice(movedLines);
    const operations: Fix['operations'] = (answer) => {
      const rule = { path: allocateRulePath(startup, directory, heading), text: formatRule(note, body, answer) };
      return [{ op: 'edit-text', title: title.replace(/…$/, ''), edits: [rule, { note, movedLines }] }];
    };
    return { title, question: { prompt, guess: guessPattern(body) }, operations };
  });
}

/** Returns undefined if a move would publish private text, or remove text that people or other agents read. */
function findRulesDirectory({ layers, start, platform }: Startup, file: LoadedFile): string | undefined {
  if (/^(AGENTS|README|CONTRIBUTING)\b/i.test(basename(file.realPath))) return undefined;
  const { owner, directory } = file.location;
  const userSettings = layers.find(({ scope }) => scope === 'user');
  if (owner === 'user') return userSettings && join(dirname(userSettings.path), 'rules');
  const isInProject = isWithin(file.realPath, directory, platform) && isWithin(directory, start, platform);
  return owner === 'project' && isInProject ? join(directory, '.claude', 'rules') : undefined;
}

/** Returns the largest sections, except one that spans the whole file and any with imports, which would still load. */
function findMovableSections({ note, mentions }: LoadedFile): (Span & { heading: string })[] {
  const headings = note.blocks.filter(({ kind }) => kind === 'heading');
  if (headings.length > MAX_HEADINGS) return [];
  const importLines = mentions.filter(({ target }) => target).map(({ start }) => note.lines.getLineIndex(start));
  return headings
    .map((block) => {
      const next = headings.find(({ level, start }) => start > block.start && level <= block.level);
      return { start: block.start, end: next?.start ?? note.lines.count, heading: getHeadingText(note.lines, block) };
    })
    .filter(({ start, end }) => !(start === note.blocks[0]?.start && end === note.lines.count))
    .filter(({ start, end }) => !importLines.some((line) => start <= line && line < end))
    .sort((a, b) => b.end - b.start - (a.end - a.start))
    .slice(0, MAX_FIXES);
}

/** Returns a pattern for the directory that occurs most often in the inline code of `text`. */
function guessPattern(text: string): string {
  const directories = [...text.matchAll(/`(?:\.\/)?((?:\w[\w.-]{0,80}\/){1,8})/g)].map((match) => match[1]);
  return directories.length > 0 ? `${findMostCommon(directories)}**` : '';
}

function allocateRulePath({ files }: Startup, directory: string, title: string): string {
  const name = `${slug(title.normalize('NFKC').slice(0, 44)).replace(/-+/g, '-').replace(/^-|-$/g, '')}.md`;
  const usedKeys = new Set(files.flatMap(({ path, location }) => [path, location.path]).map(normalizePathKey));
  const preferredPath = join(directory, isPortableName(name) ? name : 'rule.md');
  return findAvailablePath(preferredPath, (path) => !usedKeys.has(normalizePathKey(path)));
}

function formatRule(origin: Note, body: string, patterns: string): string {
  const lines = ['---', ...formatPathsField(parsePatternList(patterns)), '---', '', body];
  const text = lines.join(detectLineEnd(origin.text));
  if (getRulePaths(Note.fromSource('', text))) return text;
  const message = t('Invalid paths “{0}”: with no pattern, or with **, a rule loads always.', patterns);
  throw new UserError('invalid-argument', message);
}
