import { basename, join } from 'node:path';
import { t } from '@vscode/l10n';
import type { Memory } from '../core/model/memory';
import type { TopicOrSection } from '../core/model/outline/items';
import {
  wouldHideAgentsFile,
  formatDisplayPath,
  resolveDestinationFile,
  validateDestinationName,
} from '../core/planners/promote/destination';
import type { DestinationKind, FileInfo, PromoteContext, PromoteProject } from '../core/planners/promote/destination';
import { planPromote } from '../core/planners/promote/plan';
import { resolvePromoteSource } from '../core/planners/promote/source';
import { findRepository } from '../storage/claude/repository';
import { readSetup } from '../storage/claude/setup';
import { getCodexHome } from '../storage/codex';
import { tryStat } from '../storage/files';
import { isCommittable } from '../storage/git/gitignore';
import type { HostEnvironment } from '../storage/host';
import { createDisabledMatcher, createExclusionMatcher } from '../storage/instructions/loader';
import { readStartup } from '../storage/instructions/read-startup';
import { resolveRealPath } from '../storage/paths';
import { hasMatchingFile, scanProject } from '../storage/project-scan';
import { readNote } from '../storage/read-note';
import type { Planner } from './apply-change';

// A front end needs these to prompt for a destination.
export { createsNewFile, getDefaultName } from '../core/planners/promote/destination';
export { formatDisplayPath, resolveDestinationFile, resolvePromoteSource };

export interface PromoteRequest extends Pick<PromoteContext, 'destination' | 'trusted' | 'allowsSecret'> {
  project: PromoteProject;
  /** Returns the topics or inline sections to promote. */
  selectSources: (memory: Memory) => TopicOrSection[];
}

/** Promotes all sources in one change. The user must confirm the proposal's `warnings`. */
export function createPromotePlanner(host: HostEnvironment, request: PromoteRequest): Planner {
  return async (memory) => {
    const sources = request.selectSources(memory).map((selection) => resolvePromoteSource(memory, selection));
    return planPromote(memory, sources, await readContext(host, request));
  };
}

/** One memory directory serves a whole repository, so destinations are at the root of the checkout of `directory`. */
export function resolvePromoteProject(host: HostEnvironment, directory: string): PromoteProject {
  const realPath = resolveRealPath(directory);
  const { start, config } = readSetup(host, findRepository(host, realPath)?.checkout ?? realPath);
  const docsName = ['docs', 'doc', 'documentation'].find((name) => tryStat(join(start, name))?.isDirectory());
  const claudeName = ['CLAUDE.md', '.claude/CLAUDE.md'].find((name) => tryStat(join(start, name)));
  const basePaths = {
    project: join(start, claudeName ?? 'CLAUDE.md'),
    local: join(start, 'CLAUDE.local.md'),
    user: join(config.directory, 'CLAUDE.md'),
    agents: join(start, 'AGENTS.md'),
    rule: join(start, '.claude', 'rules'),
    skill: join(start, '.claude', 'skills'),
    doc: join(start, docsName ?? 'docs'),
  };
  return { start, home: host.home, platform: host.platform, basePaths };
}

/** Returns the projects that use a memory directory. `checkout`, an open worktree, replaces its main `project`. */
export function listPromoteProjects(
  checkout: string | undefined,
  project: string | undefined,
  usedBy: string[],
): string[] {
  const primary = [checkout, project].find((path) => path !== undefined && tryStat(path));
  const others = usedBy.filter((path) => path !== project && path !== primary);
  return primary ? [primary, ...others] : others;
}

/** Returns an error message if `name` is invalid for a new file of `kind`, or is already in use. */
export function validateNewFile(project: PromoteProject, kind: DestinationKind, name: string): string | undefined {
  const path = resolveDestinationFile(project, kind, name);
  const conflict = tryStat(path) && t('{0} already exists. Choose another name.', formatDisplayPath(project, path));
  return validateDestinationName(kind, name) ?? conflict;
}

/** Scans subdirectories only if the proposal depends on them. */
async function readContext(host: HostEnvironment, request: PromoteRequest): Promise<PromoteContext> {
  const { project, trusted } = request;
  const { kind, paths = [] } = request.destination;
  const setup = readSetup(host, project.start);
  const rootStartup = await readStartup(host, project.start, { trusted });
  const scan = paths.length > 0 || wouldHideAgentsFile(rootStartup, kind) ? await scanProject(setup) : undefined;
  const startup = scan ? await readStartup(host, project.start, { trusted, scan }) : rootStartup;
  const findExclusion = createExclusionMatcher(setup);
  // Not 'agents': a disabled AGENTS.md still loads through the import that the promotion adds.
  const disabledReason = createDisabledMatcher(setup)('project');
  // Each file is read once, so that a `FileChange.before` is the text that its `after` was computed from.
  const cache = new Map<string, FileInfo>();
  const getFileInfo = (path: string): FileInfo => {
    const realPath = resolveRealPath(path);
    const fileInfo = cache.get(path) ?? {
      note: readNote(path, basename(path)),
      realPath,
      isCommittable: isCommittable(host, realPath),
      skipReason: disabledReason ?? findExclusion(path, realPath),
    };
    cache.set(path, fileInfo);
    return fileInfo;
  };
  const isMatched = !scan || paths.length === 0 || (await hasMatchingFile(scan, { directory: setup.start, paths }));
  return { ...request, ...project, ...startup, getFileInfo, hasMatchingFile: isMatched, codexHome: getCodexHome(host) };
}
