// Finds the identifiers that the project's commits removed from its source code, and the values that they changed.
import type { Removal, ValueChange } from '../../core/review/model';
import { isSameValue, toPackageKey, type StatedValue } from '../../core/review/references';
import { computeFnvHash, computeSimilarity } from '../../core/text/terms';
import type { DiffReader, GitRunner } from './run-git';

/** Prose keeps mentioning removed names, and data and generated files only slow the search. */
const NON_CODE_EXTENSIONS = 'md mdx txt json jsonl csv tsv log lock svg min.* map snap'.split(' ');
const NON_CODE_GLOBS = [...NON_CODE_EXTENSIONS.map((name) => `*.${name}`), '*-lock.*', '*node_modules/*', '*locales/*'];
export const CODE_PATHSPEC = ['--', '.', ...NON_CODE_GLOBS.map((pattern) => `:!${pattern}`)];
const LONG_WORD = /[A-Za-z_]\w{7,}/g;
const COMMENT = /^\s*(?:\/\/|\/?\*[*\s]|#\s|--\s)/;

/** Returns the long words in the code and in `files`, or undefined if `git grep` did not complete. */
export async function readCodeWords(runGit: GitRunner, files: readonly string[]): Promise<Set<string> | undefined> {
  const words = new Set(files.join('\n').match(LONG_WORD));
  const options = ['-I', '-h', '--no-textconv', '--untracked', '-e', ''];
  const isComplete = await runGit(['grep', ...options, ...CODE_PATHSPEC], (line) => {
    for (const word of extractLongWords(line)) words.add(word);
  });
  return isComplete ? words : undefined;
}

/** Returns no words for a comment line, because comments often mention removed names. */
function extractLongWords(line: string): string[] {
  return (!COMMENT.test(line) && line.match(LONG_WORD)) || [];
}

function isTestFile(path: string): boolean {
  return /(?:^|[/._])(?:tests?|spec)[/._]|Tests?[/.]/.test(path);
}

const DECLARATION =
  /\b(?:function|class|interface|type|enum|struct|trait|record|object|static|def|fn|fun|func)\s+$|^(?:export )?const $/;

/** Maps each of `names` that the code once declared and no longer contains to the commit that removed its last use. */
export async function findRemovedIdentifiers(
  readDiffLines: DiffReader,
  codeWords: ReadonlySet<string>,
  names: ReadonlySet<string>,
): Promise<Map<string, Removal>> {
  const removals = new Map<string, Removal>();
  const absentNames = names.difference(codeWords);
  if (absentNames.size === 0) return removals;

  const declaredNames = new Set<string>();
  let hunkDeclarations: { name: string; removedLine: string }[] = [];
  await readDiffLines(({ commit, file, sign, text }) => {
    if (sign === '-') {
      for (const name of extractLongWords(text).filter((word) => absentNames.has(word))) {
        if (!removals.has(name)) removals.set(name, commit);
        // A memory mentions an identifier declared in a test only as an example.
        if (isTestFile(file) || !isDeclaration(text, name)) continue;
        declaredNames.add(name);
        if (removals.get(name)?.hash === commit.hash) hunkDeclarations.push({ name, removedLine: text });
      }
    } else if (sign === '+') {
      for (const { name, removedLine } of hunkDeclarations) {
        const renamedTo = findReplacementName(name, removedLine, text);
        if (renamedTo && codeWords.has(renamedTo)) removals.set(name, { ...commit, renamedTo });
      }
    } else hunkDeclarations = [];
  });
  // An identifier that the project only used, such as a library function, still exists elsewhere.
  return new Map([...removals].filter(([name]) => declaredNames.has(name)));
}

/** An indented lowercase `const` is a local variable, and does not count. */
function isDeclaration(line: string, name: string): boolean {
  const offset = line.indexOf(name);
  const before = line.slice(0, offset);
  const after = line.slice(offset + name.length);
  const isConstant = /^[A-Z]/.test(name) && /\b(?:const|final|readonly)\b[\w ]* $/.test(before);
  const isSetting = /_.+_/.test(name) && /^\s*(?:- )?$/.test(before) && /^\s*[:=]/.test(after);
  return DECLARATION.test(before) || isConstant || isSetting;
}

/** Returns the identifier that replaces `name` in `addedLine`, if the lines are otherwise equal. */
function findReplacementName(name: string, removedLine: string, addedLine: string): string | undefined {
  const newName = /^\w+/.exec(addedLine.slice(removedLine.indexOf(name)))?.[0];
  if (!newName || removedLine.replaceAll(name, newName) !== addedLine) return undefined;
  // An unrelated function can have the same parameters, so the names must share half of their words.
  return computeSimilarity(hashNameParts(name), hashNameParts(newName)) >= 0.5 ? newName : undefined;
}

function hashNameParts(name: string): Set<number> {
  return new Set(name.split(/_|(?<=[a-z])(?=[A-Z])/).map((part) => computeFnvHash(part.toLowerCase())));
}

const MANIFEST_GLOBS = ['*package.json', '*Cargo.toml', '*pyproject.toml', '*requirements.txt'];
export const MANIFEST_PATHSPEC = ['--', ...MANIFEST_GLOBS, ':!*node_modules/*'];
const ASSIGNMENT = {
  version: /^\s*["']?([\w.-]+)(?:["']?\s*[:=]\s*(?:\{\s*version\s*=\s*)?["']|(?=[=>~]=))[~^>=]*(\d+(?:\.\d+)*)/,
  constant: /\b([A-Z]\w+)(?:\s*:\s*\w+)?\s*=\s*(\d[\d_]*(?:\.\d+)?)\s*(?:[;,]|\/\/|#|$)/,
};

/** Maps the `name` of each stated value that the project has replaced to the commit that set the current value. */
export async function findChangedValues(
  kind: StatedValue['kind'],
  statedValues: readonly StatedValue[],
  readDiffLines: DiffReader,
): Promise<Map<string, ValueChange>> {
  const selectedValues = statedValues.filter((stated) => stated.kind === kind);
  const valuesByKey = Map.groupBy(selectedValues, ({ key }) => key);
  const changes = new Map<string, ValueChange>();
  if (valuesByKey.size === 0) return changes;

  // Commits arrive newest first, so the first value added for a key in a file is the current one.
  const currentValues = new Map<string, ValueChange>();
  const formerLocations = new Map<StatedValue, string>();
  await readDiffLines(({ commit, file, sign, text }) => {
    const [, name = '', value = ''] = (sign !== '@' && ASSIGNMENT[kind].exec(text)) || [];
    const key = kind === 'version' ? toPackageKey(name) : name;
    const candidates = valuesByKey.get(key);
    if (!candidates || isTestFile(file)) return;
    const location = `${key} ${file}`;
    if (sign === '+' && !currentValues.has(location)) currentValues.set(location, { ...commit, changedTo: value });
    for (const stated of sign === '-' ? candidates : [])
      if (!formerLocations.has(stated) && isSameValue(stated, value)) formerLocations.set(stated, location);
  });
  for (const [stated, formerLocation] of formerLocations) {
    const change = currentValues.get(formerLocation);
    const isCurrentInAnyFile = currentValues
      .entries()
      .some(([location, { changedTo }]) => location.startsWith(`${stated.key} `) && isSameValue(stated, changedTo));
    if (change && !isCurrentInAnyFile) changes.set(stated.name, change);
  }
  return changes;
}
