/** The expected and the new content of one file, including any BOM. Null means that the file does not exist. */
export interface FileChange {
  /** Relative for a file inside the memory directory; absolute for an external file that the user selected. */
  path: string;
  before: string | null;
  after: string | null;
  /** The old path of a moved file. The new file keeps its permissions and modification time. */
  movedFrom?: string;
  /** The permissions of a file that the step removes or creates. The writer records them, for undo. */
  mode?: number;
  /** The time of the last write by another program, in milliseconds. The memory's age is still computed from it. */
  time?: number;
  /** The number of parent directories created for a new file. The writer records it, for undo. */
  newFolders?: number;
  /** Set for a binary file, which can only be created or removed. Each character is then one byte. */
  encoding?: 'latin1';
}

/** The serializable input of preview, apply and undo. Steps write text to its destination before removing its source. */
export interface Change {
  /** A short description for the history. */
  title: string;
  steps: FileChange[];
}

/** Orders steps so that an interruption loses no text: new files, files that grow, other edits, removals. */
export function sortForSafeWrite(steps: readonly FileChange[]): FileChange[] {
  const getRank = ({ before, after }: FileChange): number => {
    if (before === null || after === null) return before === null ? 0 : 4;
    if (after.startsWith(before)) return 1;
    return after.length >= before.length ? 2 : 3;
  };
  return steps.toSorted((a, b) => getRank(a) - getRank(b));
}

/** For display, joins the removal and the creation of a moved file into one step. */
export function joinMoves(steps: readonly FileChange[]): FileChange[] {
  const removedContents = new Map(steps.flatMap(({ path, before, after }) => (after === null ? [[path, before]] : [])));
  const sourcePaths = new Set(steps.map(({ movedFrom }) => movedFrom));
  return steps.flatMap((step) => {
    if (step.after === null) return sourcePaths.has(step.path) ? [] : step;
    const before = removedContents.get(step.movedFrom ?? '');
    return before === undefined ? { ...step, movedFrom: undefined } : { ...step, before };
  });
}
