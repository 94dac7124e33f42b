import { join } from 'node:path';
import type { Startup, InstructionDocument } from '../../core/instructions/model';
import type { Scope } from '../../core/instructions/scope';
import { Note } from '../../core/model/note';
import { INDEX, isMarkdown } from '../../core/model/paths';
import { abbreviateHome } from '../abbreviate-home';
import { locateFromSetup } from '../claude/locate';
import { readSetup } from '../claude/setup';
import { tryReadText, tryStat } from '../files';
import type { HostEnvironment } from '../host';
import { getNotLoadedReason, type MemoryLocation } from '../location';
import { resolveRealPath, getRelativePath } from '../paths';
import { hasMatchingFile, type ProjectScan } from '../project-scan';
import { forEachInSlices } from '../time-slicing';
import { isInStartDirectory } from './loader';
import { deduplicateFiles, readInstructions, type InstructionsRequest } from './read-instructions';

export interface ReadOptions extends Omit<InstructionsRequest, 'index'> {
  /** If undefined, subdirectories are omitted and no rule's `paths` are tested. */
  scan?: ProjectScan;
}

export interface StartupSnapshot extends Startup {
  location: MemoryLocation;
  importsIndex: boolean;
  /** The paths to poll for changes. Excludes files in subdirectories, whose number is unbounded. */
  dependsOn: string[];
}

/** Reads everything that Claude Code loads, at startup or on demand, when it starts in `cwd`. */
export async function readStartup(host: HostEnvironment, cwd: string, options: ReadOptions): Promise<StartupSnapshot> {
  const { trusted, scan, unsavedTexts } = options;
  const setup = readSetup(host, cwd, (path) => unsavedTexts?.get(resolveRealPath(path)) ?? tryReadText(path));
  const location = locateFromSetup(setup, trusted);
  const indexPath = getNotLoadedReason(location) ? undefined : resolveRealPath(join(location.path, INDEX));
  const { loadSubdirectory, ...instructions } = readInstructions(setup, { ...options, index: indexPath });
  await forEachInSlices(scan?.subdirectories ?? [], (path) => instructions.files.push(...loadSubdirectory(path)));

  const files = deduplicateFiles(instructions.files);
  const unmatchedScopes = new Set<Scope>();
  for (const file of files) {
    const { scope } = file;
    // The rules of the user and of ancestor directories may be intended for other projects.
    if (!scan || !scope || file.location.owner !== 'project' || !isInStartDirectory(setup, scope.directory)) continue;
    if (!(await hasMatchingFile(scan, scope))) unmatchedScopes.add(scope);
  }
  const { home, platform } = host;
  const { start, layers } = setup;
  return { ...instructions, start, home, platform, layers, files, indexPath, unmatchedScopes, location };
}

/** Returns the instruction files that load with a memory directory, excluding imports from that directory. */
export function readInstructionDocuments(host: HostEnvironment, location: MemoryLocation): InstructionDocument[] {
  const { path, project } = location;
  const memoryDirectory = resolveRealPath(path);
  const setup = readSetup(host, project ?? host.home);
  return readInstructions(setup, { trusted: false }).files.flatMap(({ path: file, realPath, note, loads }) => {
    const isMemoryFile = getRelativePath(memoryDirectory, realPath) !== undefined;
    if (!note || loads === 'never' || !isMarkdown(file) || isMemoryFile) return [];
    const displayPath = (project && getRelativePath(setup.start, file)) ?? abbreviateHome(host.home, file);
    // `note.path` must not collide with a topic's path.
    return { file, note: Note.fromSource(tryStat(join(path, displayPath)) ? file : displayPath, note.text) };
  });
}
