import type { LoadMode } from '../core/claude/loading';

/** A memory directory and how Claude Code uses it. The directory may not exist yet. */
export interface MemoryLocation {
  /** An absolute path. */
  path: string;
  /** The display name: the basename of the project directory, or the name of the subagent. */
  name: string;
  loading: LoadMode;
  /** The project directory, if known. */
  project?: string;
  enabled: boolean;
  /** A message that explains why this directory applies or, if `enabled` is false, what disabled auto memory. */
  reason: string;
  /** A message that explains why Claude Code skips the index although `enabled` is true. */
  skippedIndexReason?: string;
  /** One message for each setting that Claude Code ignores or that was not applied. */
  notices: string[];
  /** The checked-in settings file that selects this directory. Set only if the directory is outside the project. */
  repositorySettingsFile?: string;
  /** Directories with memory for this project that Claude Code does not load. Each `notice` is also in `notices`. */
  unloadedDirectories?: { location: MemoryLocation; notice: string }[];
  /** The files whose modification, creation or removal invalidates this location. */
  dependencyPaths: string[];
}

export function getNotLoadedReason({ enabled, reason, skippedIndexReason }: MemoryLocation): string | undefined {
  return enabled ? skippedIndexReason : reason;
}
