import { isAbsolute, relative, sep } from 'node:path';
import type ignore from 'ignore';
import { findDroppedFrontmatter } from '../claude/loading';
import { lazy, memoize } from '../collections';
import { INPUT_LIMITS } from '../limits';
import { parseYaml } from '../markdown/yaml';
import type { Note } from '../model/note';
import { toForwardSlashes } from '../model/paths';
import { splitLines } from '../text/lines';

const MAX_PATTERNS = 1000;

const loadIgnore = lazy(() => require('ignore') as typeof ignore);

/** The files that a rule applies to. */
export interface Scope {
  directory: string;
  /** Unexpanded patterns, relative to `directory`. */
  paths: string[];
}

/** Returns the frontmatter's `paths`, or undefined if Claude Code loads `note` unconditionally. */
export const getRulePaths = memoize((note: Note): string[] | undefined => {
  const block = findDroppedFrontmatter(note.text);
  if (!block || block.end - block.start > INPUT_LIMITS.frontmatterCharacters) return undefined;
  const yaml = note.text.slice(block.start, block.end);
  const { paths } = parseYaml(yaml) ?? parseYaml(repairYaml(yaml)) ?? {};
  const patterns = [paths].flat(2).flatMap((value) => (typeof value === 'string' ? splitPatterns(value) : []));
  return expandPatterns(patterns).some((pattern) => pattern !== '**') ? patterns : undefined;
});

/** Parses user input. `./lib/**` would match nothing, and `./*.sql` needs a leading `/` to match at one depth only. */
export function parsePatternList(input: string): string[] {
  const patterns = splitPatterns(input).map(toForwardSlashes);
  return patterns.map((pattern) => pattern.replace(/^\.\/(?=[^/]*\/.)/, '').replace(/^\.\//, '/'));
}

/** Returns the frontmatter lines that restrict a rule to `paths`. */
export function formatPathsField(paths: readonly string[]): string[] {
  return paths.length > 0 ? ['paths:', ...paths.map((pattern) => `  - ${JSON.stringify(pattern)}`)] : [];
}

/** Compiles `patterns` in .gitignore syntax. The result tests relative paths with forward slashes. */
export function compileIgnorePatterns(patterns: string | readonly string[]): ignore.Ignore {
  return loadIgnore()({ allowRelativePaths: true }).add(patterns);
}

export function isInScope({ directory, paths }: Scope, file: string): boolean {
  const path = relative(directory, file).replaceAll(sep, '/');
  if (path === '' || /^\.\.(\/|$)/.test(path) || isAbsolute(path)) return false;
  return compileIgnorePatterns(expandPatterns(paths)).ignores(path);
}

/** Converts a rule's `paths` to .gitignore patterns: expands braces and removes a trailing `/**`. */
export function expandPatterns(paths: readonly string[]): string[] {
  return expandBraces(paths).flatMap((pattern) => pattern.replace(/\/\*\*$/, '') || []);
}

/** Claude Code's fallback for invalid YAML: quotes top-level values but not list items. The last duplicate key wins. */
function repairYaml(yaml: string): string {
  const lines = splitLines(yaml).map((line) => {
    const [, key = '', value] = /^([A-Za-z_-]+):\s+(.+)$/.exec(line) ?? [];
    const isPlain = !value || /^(["']).*\1$/.test(value) || !/[{}[\]*&#!|>%@`]|: /.test(value);
    if (isPlain || Array.isArray(parseYaml(line)?.[key]))
      return line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
    return `${key}: ${JSON.stringify(value)}`;
  });
  const fields = lines.join('\n').split(/\n(?=[\w-]+:)/);
  return [...new Map(fields.map((field) => [field.split(':', 1)[0], field])).values()].join('\n');
}

/** Splits `value` at commas outside braces. */
function splitPatterns(value: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of value) {
    depth += Number(character === '{') - Number(character === '}');
    if (character === ',' && depth <= 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

function expandBraces(patterns: readonly string[]): string[] {
  const expanded = patterns.flatMap((pattern) => {
    const [group, alternatives] = /\{([^{}]+)\}/.exec(pattern) ?? [];
    if (!group || !alternatives) return pattern;
    return alternatives.split(',').map((alternative) => pattern.replace(group, () => alternative.trim()));
  });
  const isDone = expanded.length > MAX_PATTERNS || expanded.every((pattern, index) => pattern === patterns[index]);
  return isDone ? expanded : expandBraces(expanded);
}
