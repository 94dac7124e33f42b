// Reports which instruction files Claude Code loads, and fixes their problems.
import { basename } from 'node:path';
import { createProposal } from '../core/change/proposal';
import { measureBudget } from '../core/claude/budget';
import { computeCost, computeLoadedCost, type Cost } from '../core/instructions/cost';
import { EMPTY_MEMORY } from '../core/model/memory';
import { INDEX } from '../core/model/paths';
import { executeOperations } from '../core/operations';
import { getFixOperations, type Fix, type RuleFinding } from '../core/rules/finding';
import { checkInstructions, relocateFix } from '../core/rules/instructions/check';
import { readSetup } from '../storage/claude/setup';
import { addGitExclusion } from '../storage/git/gitignore';
import type { HostEnvironment } from '../storage/host';
import { getWatchedPaths } from '../storage/instructions/read-instructions';
import { readStartup, type ReadOptions, type StartupSnapshot } from '../storage/instructions/read-startup';
import { resolveRealPath } from '../storage/paths';
import { INSTRUCTION_NAMES, scanProject, type ProjectScan } from '../storage/project-scan';
import { readNote } from '../storage/read-note';
import { forEachInSlices } from '../storage/time-slicing';
import type { Planner } from './apply-change';

export { IGNORE_FILES, needsRescan } from '../storage/project-scan';

/** The project whose instruction files are read. */
export interface InstructionSource extends ReadOptions {
  host: HostEnvironment;
  cwd: string;
}

export interface InstructionReport {
  snapshot: StartupSnapshot;
  findings: RuleFinding[];
  /** The paths whose modification invalidates the report. */
  watchedPaths: ReadonlySet<string>;
}

export async function inspectInstructions(source: InstructionSource): Promise<InstructionReport> {
  const snapshot = await readStartup(source.host, source.cwd, source);
  // Fills the cost cache without blocking the event loop.
  await forEachInSlices(snapshot.files, computeCost);
  const settingsPaths = snapshot.layers.map(({ path }) => resolveRealPath(path));
  const watchedPaths = new Set([...snapshot.dependsOn, ...settingsPaths, ...snapshot.files.flatMap(getWatchedPaths)]);
  return { snapshot, findings: checkInstructions(snapshot), watchedPaths };
}

type SessionContext = InstructionReport & { indexCost?: Cost; firstUnreadLine?: number };

/** Inspects `cwd` as trusted, with its subdirectories and the memory index. `firstUnreadLine` is one-based. */
export async function readSessionContext(host: HostEnvironment, cwd: string): Promise<SessionContext> {
  const source = { host, cwd, trusted: true };
  const report = await inspectInstructions({ ...source, scan: await scanSource(source) });
  const { indexPath, importsIndex } = report.snapshot;
  const index = indexPath && readNote(indexPath, INDEX);
  if (!index) return report;
  const budget = measureBudget(index, importsIndex ? 'imported' : 'project');
  return { ...report, indexCost: computeLoadedCost(budget), firstUnreadLine: budget.cutoff && budget.cutoff.line + 1 };
}

export function scanSource({ host, cwd }: InstructionSource, signal?: AbortSignal): Promise<ProjectScan> {
  return scanProject(readSetup(host, cwd), signal);
}

/** `path` has forward slashes. */
export function isInstructionPath(path: string): boolean {
  return INSTRUCTION_NAMES.includes(basename(path)) || path.includes('/.claude/rules/');
}

/** The planner recomputes `fix` from the files on disk. `externalPaths` are the files that it is expected to write. */
export function createInstructionFixPlanner(
  source: InstructionSource,
  finding: RuleFinding,
  fix: Fix,
  answer?: string,
): { planner: Planner; externalPaths: string[] } {
  const { host, cwd, trusted } = source;
  const planner: Planner = async (memory) => {
    const currentFix = relocateFix(await readStartup(host, cwd, source), finding, fix.title);
    const edit = executeOperations(memory, getFixOperations(currentFix, answer));
    return createProposal(memory, { ...edit, externalChanges: addGitExclusion(host, trusted, edit.externalChanges) });
  };
  const { externalChanges = [] } = executeOperations(EMPTY_MEMORY, getFixOperations(fix, answer));
  return { planner, externalPaths: externalChanges.map(({ path }) => path) };
}
