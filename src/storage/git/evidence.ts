import { join } from 'node:path';
import { DAY_MS } from '../../core/limits';
import type { Commit, GitEvidence, ReviewInput } from '../../core/review/model';
import {
  findPendingMerges,
  findProjectMentions,
  findStatedValues,
  type ProjectMention,
  type StatedValue,
} from '../../core/review/references';
import { LONG_BODY_LENGTH, type Sentence } from '../../core/review/reviewed-memory';
import type { HostEnvironment } from '../host';
import type { MemoryLocation } from '../location';
import { getRelativePath, resolveRealPath } from '../paths';
import { forEachInSlices } from '../time-slicing';
import { CODE_PATHSPEC, findChangedValues, findRemovedIdentifiers, MANIFEST_PATHSPEC, readCodeWords } from './code';
import { findRemovedPaths } from './removed-paths';
import { createDiffReader, createGitRunner, readGitLog, type GitRunner } from './run-git';

const MAX_DIFF_AGE_DAYS = 730;
/** A merge this long before the memory's last change belongs to another repository or to an earlier branch. */
const MAX_MERGE_LEAD_DAYS = 30;

/** Queries git about every reference in `memories`. Returns undefined without git or a repository. */
export async function readGitEvidence(
  host: HostEnvironment,
  { project, path }: MemoryLocation,
  { memory, memories }: Pick<ReviewInput, 'memory' | 'memories'>,
): Promise<GitEvidence | undefined> {
  if (!project || getRelativePath(project, host.home) !== undefined) return undefined;
  const runGit = createGitRunner(host, project);
  const files: string[] = [];
  const listArguments = ['ls-files', '--cached', '--others', '--exclude-standard'];
  const isListed = await runGit?.(listArguments, (file) => files.push(file));
  if (!runGit || !isListed || files.length === 0) return undefined;

  const mentions: ProjectMention[] = [];
  const statedValues: StatedValue[] = [];
  let hasPendingMerge = false;
  await forEachInSlices(memories, (reviewed) => {
    mentions.push(...findProjectMentions(reviewed));
    statedValues.push(...findStatedValues(reviewed));
    hasPendingMerge ||= findPendingMerges(reviewed).length > 0;
  });
  const collectNames = (selectedKind: ProjectMention['kind']): Set<string> =>
    new Set(mentions.flatMap(({ kind, name }) => (kind === selectedKind && !memory.notes.has(name) ? name : [])));
  const identifiers = collectNames('identifier');
  const codeWords = identifiers.size > 0 ? await readCodeWords(runGit, files) : undefined;
  const since = memory.context.now - MAX_DIFF_AGE_DAYS * DAY_MS;
  const readCodeDiffs = createDiffReader(runGit, since, CODE_PATHSPEC);
  const [removedPaths, removedIdentifiers, merges, constants, versions] = await Promise.all([
    findRemovedPaths(runGit, project, files, collectNames('path')),
    codeWords ? findRemovedIdentifiers(readCodeDiffs, codeWords, identifiers) : [],
    hasPendingMerge ? readMerges(runGit) : undefined,
    findChangedValues('constant', statedValues, readCodeDiffs),
    findChangedValues('version', statedValues, createDiffReader(runGit, since, MANIFEST_PATHSPEC)),
  ]);
  const removals = new Map([...removedPaths, ...removedIdentifiers]);

  // A clone resets every mtime, so the lines of a checked-in memory are dated by blame.
  const directory = getRelativePath(resolveRealPath(project), resolveRealPath(path));
  const blameByPath = new Map<string, Map<string, number>>();
  for (const { name, sentence } of mentions) {
    const notePath = sentence.note.path;
    if (directory !== undefined && removals.has(name) && !blameByPath.has(notePath))
      blameByPath.set(notePath, await readLineTimes(runGit, join(directory, notePath)));
  }
  // The index and long topics grow incrementally, so their modification time does not date a line.
  const getWrittenTime = ({ note, line }: Sentence): number =>
    blameByPath.get(note.path)?.get(note.lines.getLine(line)) ??
    (note.role === 'index' || note.body.length > LONG_BODY_LENGTH ? 0 : note.modified);

  // Lookups are by name, so that the evidence also applies to later snapshots of the directory.
  return {
    findRemoval: ({ name, sentence }) => {
      const removal = removals.get(name);
      // A line written after the removal either accounts for it or refers to something else.
      return removal && removal.time >= getWrittenTime(sentence) ? removal : undefined;
    },
    findValueChange: ({ name }) => constants.get(name) ?? versions.get(name),
    findMerge: ({ name, modified }) => {
      const merge = merges?.get(name);
      return merge && merge.time > modified - MAX_MERGE_LEAD_DAYS * DAY_MS ? merge : undefined;
    },
  };
}

/** Maps the text of each line of `file` to its commit time. */
async function readLineTimes(runGit: GitRunner, file: string): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  let time = 0;
  await runGit(['blame', '--no-textconv', '-w', '--line-porcelain', 'HEAD', '--', file], (line) => {
    if (line.startsWith('committer-time ')) time = Number(line.split(' ')[1]) * 1000;
    else if (line.startsWith('\t')) times.set(line.slice(1), time);
  });
  return times;
}

/** The default subjects of GitHub and git for a merge or a squashed pull request. */
const MERGE_SUBJECT =
  /^Merge pull request (#\d+) from [^/]+\/(\S+)|^Merge branch '(?!main'|master')([^']+)'(?! of )|\((#\d+)\)$/;

/** Maps each pull request (as `#12`) and branch to the latest commit that merged it into HEAD. */
async function readMerges(runGit: GitRunner): Promise<Map<string, Commit>> {
  const merges = new Map<string, Commit>();
  const addMerges = (subject: string, commit: Commit): void => {
    for (const name of MERGE_SUBJECT.exec(subject)?.slice(1) ?? [])
      if (name && !merges.has(name)) merges.set(name, commit);
  };
  await readGitLog(runGit, [], addMerges, '%n%s');
  return merges;
}
