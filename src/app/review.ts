import { t } from '@vscode/l10n';
import type { Usage } from '../core/claude/transcripts/usage';
import { UserError } from '../core/errors';
import type { HistoryRecord } from '../core/history/record';
import { DAY_MS } from '../core/limits';
import type { Memory } from '../core/model/memory';
import type { Note } from '../core/model/note';
import type { ProjectContext, ReviewInput, Suggestion } from '../core/review/model';
import { formatLocation } from '../core/review/quote';
import { findSuggestions } from '../core/review/review';
import { listReviewedMemories, type ReviewedMemory } from '../core/review/reviewed-memory';
import {
  computeDigest,
  computeLineKey,
  computeSuggestionKey,
  excludeOwnEdits,
  findChangesSinceReview,
  findDeletions,
  isReviewDue,
  REMINDER_DAYS,
  type ChangedMemory,
  type ReviewState,
} from '../core/review/state';
import type { RuleFinding } from '../core/rules/finding';
import { checkSecrets } from '../core/rules/secret';
import type { Task } from '../core/task';
import { readUsage } from '../storage/claude/transcripts/scan';
import { readGitEvidence } from '../storage/git/evidence';
import { computeShortHash } from '../storage/hash';
import { History } from '../storage/history/history';
import { readMemory } from '../storage/read-memory';
import { findWorkTree, readProjectContext } from '../storage/review/project';
import { getFindingsPath, readClaudeFindings, readReviewState, updateReviewState } from '../storage/review/state';
import { runInSlices } from '../storage/time-slicing';
import type { MemoryTarget } from './target';

export { createSecretRemoval } from '../core/rules/secret';

export type KeyedSuggestion = Suggestion & { key: string };

export interface Review {
  input: ReviewInput;
  state: ReviewState;
  open: KeyedSuggestion[];
  /** The suggestions hidden with Keep. */
  kept: KeyedSuggestion[];
  changes: ChangedMemory[];
  /** For each deleted topic, its history record reduced to that step. */
  deletions: HistoryRecord[];
  /** Each memory's digest by id, for `markReviewed`. */
  digests: ReadonlyMap<string, string>;
}

interface EvidenceOptions {
  /** False for an untrusted project, whose git configuration could run programs. */
  allowsGit?: boolean;
  /** Replaces the transcript scan, such as with a cancellable one. Undefined keeps the previous result. */
  loadUsage?: () => Promise<Usage | undefined>;
}

/** Reviews successive snapshots of one directory in time slices, and caches what it reads outside that directory. */
export class ReviewSession {
  private project?: Promise<ProjectContext>;
  private evidence?: Pick<ReviewInput, 'git' | 'usage'>;
  private snapshot?: { memory: Memory; memories: Promise<ReviewedMemory[]> };

  /** Makes the next `review` read the project's files and instruction files again. */
  invalidateProject(): void {
    this.project = undefined;
  }

  /** Queries git and the transcripts, which is slow. Until then, `review` reports no unused topic or missing path. */
  async readEvidence(
    { host, location }: MemoryTarget,
    memory: Memory,
    { allowsGit = true, loadUsage = () => readUsage(host, location) }: EvidenceOptions = {},
  ): Promise<void> {
    const memories = await this.listMemories(memory);
    const [git, usage = this.evidence?.usage] = await Promise.all([
      allowsGit ? readGitEvidence(host, location, { memory, memories }) : undefined,
      loadUsage(),
    ]);
    this.evidence = { git, usage };
  }

  async review(target: MemoryTarget, memory: Memory): Promise<Review> {
    const { host, location } = target;
    const project = await (this.project ??= runInSlices(readProjectContext(host, location)));
    const input: ReviewInput = {
      ...project,
      ...this.evidence,
      // Missing paths are the fallback for git, so they wait until git has been tried.
      projectFiles: this.evidence && project.projectFiles,
      memory,
      memories: await this.listMemories(memory),
      claudeFindings: readClaudeFindings(host, location.path),
    };
    return runInSlices(buildReview(target, input));
  }

  /** Sentences and terms are memoized per `ReviewedMemory`, so git and the rules must share the same objects. */
  private listMemories(memory: Memory): Promise<ReviewedMemory[]> {
    if (this.snapshot?.memory !== memory)
      this.snapshot = { memory, memories: runInSlices(listReviewedMemories(memory)) };
    return this.snapshot.memories;
  }
}

/** Reviews the directory's saved content once, with all evidence. */
export async function reviewDirectory(target: MemoryTarget): Promise<Review> {
  const memory = readMemory(target.host, target.location, target.cachedNotes);
  const session = new ReviewSession();
  await session.readEvidence(target, memory);
  return session.review(target, memory);
}

/** Returns the state paths whose modification invalidates a review. */
export function getReviewDependencies({ host, location }: MemoryTarget): string[] {
  return [new History(host, location.path).path, getFindingsPath(host, location.path)];
}

function* buildReview({ host, location }: MemoryTarget, input: ReviewInput): Task<Review> {
  const suggestionsByKey = new Map<string, KeyedSuggestion>();
  for (const suggestion of yield* findSuggestions(input)) {
    const key = computeSuggestionKey(suggestion, computeShortHash);
    yield suggestionsByKey.set(key, { ...suggestion, key });
  }
  const digests = new Map<string, string>();
  for (const reviewed of input.memories) yield digests.set(reviewed.id, computeDigest(reviewed, computeShortHash));

  const state = readReviewState(host, location.path);
  const keptKeys = new Set(state.kept);
  const { open = [], kept = [] } = Object.groupBy(suggestionsByKey.values(), ({ key }) =>
    keptKeys.has(key) ? 'kept' : 'open',
  );

  const since = state.last?.time ?? new Date(input.memory.context.now - REMINDER_DAYS * DAY_MS).toISOString();
  const records: HistoryRecord[] = [];
  for (const record of new History(host, location.path).iterateRecords())
    yield record.time > since && records.push(record);
  const changes = excludeOwnEdits(yield* findChangesSinceReview(state, input, digests), records);
  return { input, state, open, kept, changes, deletions: findDeletions(records, input.memory), digests };
}

/** Returns the open suggestions at `names`, each a path or `path:line`. Throws if a name matches none. */
export function selectSuggestions({ open }: Review, names: readonly string[]): KeyedSuggestion[] {
  const selected = names.flatMap((name) => {
    // A secret requires its line, so that it is never hidden along with other suggestions.
    const matches = open.filter(
      ({ kind, quotes: [quote] }) => name === formatLocation(quote) || (name === quote.note.path && kind !== 'secret'),
    );
    if (matches.length > 0) return matches;
    throw new UserError('not-found', t('No open suggestion matches {0}. A secret requires FILE:LINE.', name));
  });
  return [...new Set(selected)];
}

/** Hides `suggestions` until their memories change. */
export function keepSuggestions({ host, location }: MemoryTarget, suggestions: KeyedSuggestion[]): Promise<void> {
  const keys = suggestions.map(({ key }) => key);
  return updateReviewState(host, location.path, ({ last, kept }) => ({ last, kept: [...kept, ...keys] }));
}

export function reopenSuggestion({ host, location }: MemoryTarget, { key }: KeyedSuggestion): Promise<void> {
  const removeKey = ({ last, kept }: ReviewState): ReviewState => ({ last, kept: kept.filter((item) => item !== key) });
  return updateReviewState(host, location.path, removeKey);
}

export function markReviewed({ host, location }: MemoryTarget, { digests }: Review): Promise<void> {
  const last = { time: new Date().toISOString(), memories: Object.fromEntries(digests) };
  return updateReviewState(host, location.path, ({ kept }) => ({ last, kept }));
}

export function needsReview({ host, location }: MemoryTarget, memory: Memory): boolean {
  return isReviewDue(readReviewState(host, location.path), memory);
}

/** Returns the `secret` findings in `note` that the user has not hidden with Keep. */
export function findOpenSecrets({ host, location }: MemoryTarget, note: Note): RuleFinding[] {
  // Most notes have no secret, so return before any disk access.
  if (checkSecrets(note).length === 0) return [];
  const keptKeys = new Set(readReviewState(host, location.path).kept);
  return checkSecrets(note, findWorkTree(host, location.path)).filter(
    ({ span }) => !keptKeys.has(computeLineKey('secret', note, note.lines.getLineIndex(span.start), computeShortHash)),
  );
}
