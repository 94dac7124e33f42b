import { join } from 'node:path';
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { UserError } from '../../core/errors';
import { CLAUDE_FINDING, type ClaudeFinding } from '../../core/review/claude-findings';
import type { ReviewState } from '../../core/review/state';
import type { HostEnvironment } from '../host';
import { createStateDirectory, getStateDirectory, readStateFile, writeStateFile } from '../state-directory';
import { withLock } from '../writer/lock';

/** docs/formats.md describes this format. A change to it needs a new version and a migration. */
const VERSION = 1;
const MAX_KEPT_KEYS = 20_000;

const TIME = v.pipe(
  v.string(),
  v.check((time) => !Number.isNaN(Date.parse(time))),
);
/** Each field falls back separately, so that an invalid `last` does not discard `kept`. */
const STATE_FILE = v.object({
  version: v.literal(VERSION),
  last: v.fallback(v.optional(v.object({ time: TIME, memories: v.record(v.string(), v.string()) })), undefined),
  kept: v.fallback(v.array(v.string()), []),
});

/** Returns the empty state if the file is missing, corrupt or of a later version. */
export function readReviewState(host: HostEnvironment, directory: string): ReviewState {
  const { success, output } = v.safeParse(STATE_FILE, readStateFile(getStatePath(host, directory)));
  return success ? { last: output.last, kept: output.kept } : { kept: [] };
}

/** Applies `update` under the directory's lock, so that concurrent windows do not lose updates. */
export async function updateReviewState(
  host: HostEnvironment,
  directory: string,
  update: (state: ReviewState) => ReviewState,
): Promise<void> {
  await withLock(getStateDirectory(host, directory), async () => {
    const file = getStatePath(host, directory);
    const version = Number(readStateFile(file)?.version);
    if (version > VERSION) {
      const message = t('{0} has format version {1}, which requires a newer Memory Explorer.', file, version);
      throw new UserError('corrupt-state', message);
    }
    const { last, kept } = update(readReviewState(host, directory));
    writeStateFile(file, { version: VERSION, last, kept: kept.slice(-MAX_KEPT_KEYS) });
  });
}

/** Merges the review state of the directory `source` into that of `destination`. */
export async function copyReviewState(host: HostEnvironment, source: string, destination: string): Promise<void> {
  const sourceState = readReviewState(host, source);
  if (!sourceState.last && sourceState.kept.length === 0) return;
  await updateReviewState(host, destination, ({ last, kept }) => ({
    last: last ?? sourceState.last,
    kept: [...new Set([...sourceState.kept, ...kept])],
  }));
}

function getStatePath(host: HostEnvironment, directory: string): string {
  return join(getStateDirectory(host, directory), 'review.json');
}

const FINDINGS_FILE = v.object({ version: v.literal(1), findings: v.array(CLAUDE_FINDING) });

/** Returns the findings of the last Tidy. A quote from an instruction file has an absolute `file`. */
export function readClaudeFindings(host: HostEnvironment, directory: string): ClaudeFinding[] {
  const stored = readStateFile(getFindingsPath(host, directory));
  return v.is(FINDINGS_FILE, stored) ? stored.findings : [];
}

export function saveClaudeFindings(host: HostEnvironment, directory: string, findings: readonly ClaudeFinding[]): void {
  createStateDirectory(getStateDirectory(host, directory));
  writeStateFile(getFindingsPath(host, directory), { version: 1, findings });
}

export function getFindingsPath(host: HostEnvironment, directory: string): string {
  return join(getStateDirectory(host, directory), 'findings.json');
}
