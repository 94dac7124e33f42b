import { posix } from 'node:path';
import type { Reference } from '../markdown/references';
import { createUnicodeMatcher } from '../text/unicode';
import type { Memory, MemoryContext } from './memory';
import type { Note } from './note';
import {
  getPathInside,
  getStem,
  isAbsolutePath,
  isMarkdown,
  joinPaths,
  normalizeName,
  normalizePathKey,
  toForwardSlashes,
} from './paths';

export type Target =
  | { kind: 'note' | 'directory'; path: string }
  /** An existing file that is not a note. `path` is absolute. */
  | { kind: 'file'; path: string }
  /** `path` is the expected path of the note. `isCertain` is false if the target may exist in an unknown location. */
  | { kind: 'missing'; path?: string; isCertain: boolean }
  /** A URL, or text that only resembles a reference. */
  | { kind: 'none'; path?: undefined };

const NONE: Target = { kind: 'none' };
const URL_LIKE = /^(?!file:)[a-z][a-z\d+.-]+:|^\/\/|^(www\.|[\w.-]+\.(com|org|net|io|dev|jp|ai)(\/|$))/i;
/** Any other filename in backticks may refer to a file in the project. */
const isTopicFilename = createUnicodeMatcher(
  String.raw`^(memory/[a-z\d]+|user|feedback|project|reference)([_-][\p{Ll}\p{Lo}\d]+)+\.md$`,
);
/** Excludes code such as `[[ -f x ]]` and `[[1, 2]]`. */
const isTopicName = createUnicodeMatcher(String.raw`^[\p{L}\p{N}][\p{L}\p{N}\p{M} ._-]*$`);

/** Resolves `reference`, which occurs in `note`. */
export function resolveReference(reference: Reference, note: Note, memory: Memory): Target {
  const { catalog, context } = memory;
  const { form } = reference;
  const isNotePath = !note.path.includes('/') && catalog.has(reference.target);
  // Fast path: nearly every reference is the filename of a topic.
  if (isNotePath && !/[:/]|^www\./i.test(reference.target)) return { kind: 'note', path: reference.target };
  const isUrl = form !== 'wikilink' && URL_LIKE.test(reference.target);
  // `//host/share/a.md` is a URL, unless the memory directory is on that share.
  if (!reference.target || (isUrl && getPathInside(context.directory, reference.target) === undefined)) return NONE;
  if (isNotePath) return { kind: 'note', path: reference.target };

  const target = getReferencePath(reference, context.home);
  if (form === 'wikilink') return resolveWikilink(target, catalog);

  const fullPath = isAbsolutePath(target) ? target : joinPaths(context.directory, posix.dirname(note.path), target);
  const candidates = listCandidatePaths(target, getPathInside(context.directory, fullPath));
  const existing = findInternalTarget(candidates, memory);
  if (existing) return existing;
  if (form === 'link' || form === 'label') {
    // `list[0](x)` and `[注](補足)` are not intended as links.
    if (!/\.[a-z][a-z\d]{0,4}$|\/$/i.test(target)) return NONE;
    return findExternalFile(target, fullPath, context) ?? createMissingTarget(target, candidates, memory);
  }

  const path = findMentionedNote(target, catalog);
  if (path) return { kind: 'note', path };
  if (form === 'bare' || !isTopicFilename(target)) return NONE;
  return findExternalFile(target, fullPath, context) ?? { kind: 'missing', path: candidates.at(-1), isCertain: false };
}

/** Returns the target with forward slashes, without a `file:` scheme, and with `~` expanded to `home`. */
export function getReferencePath({ target }: Reference, home: string): string {
  return toForwardSlashes(target)
    .replace(/^file:\/*(?=[a-z]:|\/[^/])/i, '')
    .replace(/^~(?=\/)/, () => home);
}

function resolveWikilink(target: string, catalog: Catalog): Target {
  const name = target.replace(/\.md$/i, '');
  const path = catalog.has(`${name}.md`) ? `${name}.md` : catalog.findByName(name);
  if (path) return { kind: 'note', path };
  return isTopicName(name) ? { kind: 'missing', path: `${name}.md`, isCertain: false } : NONE;
}

/** Returns the relative paths that `target` may denote. Claude also writes `/a.md` and `memory/a.md` for `a.md`. */
function listCandidatePaths(target: string, relativePath: string | undefined): string[] {
  const rootRelativePath = target.replace(/^(\.?\/)?memory\/|^\/(?=[^/]+$)/, '');
  return [...(relativePath === undefined ? [] : [relativePath]), rootRelativePath]
    .map((path) => posix.normalize(path).replace(/\/$/, ''))
    .filter((path) => !isAbsolutePath(path) && !/^\.\.(\/|$)/.test(path));
}

function findInternalTarget(candidates: readonly string[], { catalog, context }: Memory): Target | undefined {
  for (const candidate of candidates) {
    const path = [candidate, `${candidate}.md`].find((name) => catalog.has(name));
    if (path) return { kind: 'note', path };
    if (catalog.listDirectory(candidate).length > 0) return { kind: 'directory', path: candidate };
    // Whether a different case or Unicode normalization opens the file depends on the file system.
    const equivalentPath = catalog.findEquivalentPath(candidate);
    if (equivalentPath && context.exists(`${context.directory}/${candidate}`))
      return { kind: 'note', path: equivalentPath };
  }
  return undefined;
}

/** A filename in prose may omit its subdirectory, end a longer path, or follow Japanese text without a space. */
function findMentionedNote(target: string, catalog: Catalog): string | undefined {
  const name = target.replace(/^.*\/memory\/|^_+/, '');
  for (let start = 0; start < name.length; start++) {
    if (start > 0 && name.charCodeAt(start - 1) < 128) continue;
    const suffix = name.slice(start);
    const path = catalog.has(suffix) ? suffix : catalog.findByFileName(suffix);
    if (path) return path;
  }
  return undefined;
}

function createMissingTarget(target: string, candidates: string[], { catalog, context }: Memory): Target {
  const candidate = target.includes('memory/') ? candidates.at(-1) : candidates[0];
  const path = candidate && isMarkdown(candidate) ? candidate : undefined;
  const isTopic = path !== undefined && (!path.includes('/') || catalog.listDirectory(posix.dirname(path)).length > 0);
  const isProjectFile = context.project !== undefined && target.includes('/') && !isAbsolutePath(target);
  return { kind: 'missing', path, isCertain: isTopic || isProjectFile };
}

/** Claude writes links relative to the note or the project root, often with the wrong number of `../`. */
function findExternalFile(target: string, fullPath: string, { project, exists }: MemoryContext): Target | undefined {
  const suffix = target.replace(/^(\.\.\/)+/, '');
  const projectPaths = project ? [joinPaths(project, suffix), joinPaths(project, '..', suffix)] : [];
  const path = [fullPath, ...projectPaths].find(exists);
  return path ? { kind: 'file', path } : undefined;
}

/** The strategies for resolving `[[name]]`, in order of precedence. */
const NAME_STRATEGIES = [(name: string): string => name, normalizeName].flatMap((normalize) => [
  { normalize, getName: (note: Note): string | undefined => getStem(note.path) },
  { normalize, getName: (note: Note): string | undefined => note.frontmatter.name },
]);

/** Indexes the notes of a memory directory by every name that a reference may use. Each index is built on first use. */
export class Catalog {
  private byPathKey?: Map<string, Note[]>;
  private byFileName?: Map<string, Note[]>;
  private readonly byName: Map<string, string>[] = [];
  private byDirectory?: Map<string, Note[]>;

  constructor(private readonly notes: ReadonlyMap<string, Note>) {}

  has(path: string): boolean {
    return this.notes.has(path);
  }

  /** Returns the path of a note that differs from `path` at most in case or Unicode normalization. */
  findEquivalentPath(path: string): string | undefined {
    this.byPathKey ??= Map.groupBy(this.notes.values(), (note) => normalizePathKey(note.path));
    return this.byPathKey.get(normalizePathKey(path))?.[0]?.path;
  }

  /** Returns the path of the topic named `name` in any subdirectory, or undefined unless there is exactly one. */
  findByFileName(name: string): string | undefined {
    this.byFileName ??= Map.groupBy(this.topics.filter(isNested), (note) => posix.basename(note.path));
    const [first, second] = this.byFileName.get(name) ?? [];
    return second ? undefined : first?.path;
  }

  /** Resolves `[[name]]` by file stem, then by frontmatter `name`, then by the normalized form of either. */
  findByName(name: string): string | undefined {
    for (const [index, { getName, normalize }] of NAME_STRATEGIES.entries()) {
      // Reversed, so that the first topic with a name takes precedence.
      this.byName[index] ??= new Map(this.topics.reverse().map((note) => [normalize(getName(note) ?? ''), note.path]));
      const key = normalize(name);
      const path = key && this.byName[index].get(key);
      if (path) return path;
    }
    return undefined;
  }

  /** Returns the notes whose parent is the subdirectory `directory`. */
  listDirectory(directory: string): Note[] {
    this.byDirectory ??= Map.groupBy([...this.notes.values()].filter(isNested), ({ path }) => posix.dirname(path));
    return this.byDirectory.get(directory) ?? [];
  }

  private get topics(): Note[] {
    return [...this.notes.values()].filter((note) => note.role === 'topic');
  }
}

function isNested({ path }: Note): boolean {
  return path.includes('/');
}
