import type { FileAccess } from './file-access';

export interface ReadStats {
  count: number;
  /** The time of the latest read, in milliseconds. */
  lastTime: number;
}

/** Read statistics of one memory directory, from the transcripts that Claude Code has not deleted. */
export interface Usage {
  /** By note path. Has no entry for a note that Claude has not read. */
  reads: ReadonlyMap<string, ReadStats>;
  /** The start time of each session that was scanned, oldest first. */
  sessions: readonly number[];
}

/** Removes duplicates, keeping the last: a forked session begins with a copy of its parent's messages. */
export function deduplicateAccesses<Access extends FileAccess>(accesses: readonly Access[]): Access[] {
  return [...new Map(accesses.map((access) => [`${access.call} ${access.time} ${access.path}`, access])).values()];
}
