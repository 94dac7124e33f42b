import { measureBudget, type Budget } from '../claude/budget';
import type { LoadMode } from '../claude/loading';
import type { Reference } from '../markdown/references';
import { Catalog, resolveReference, type Target } from './resolve';
import { Note } from './note';
import { normalizePathKey, INDEX } from './paths';

/** The environment of a memory directory. Paths are absolute, with forward slashes. */
export interface MemoryContext {
  directory: string;
  home: string;
  /** The project directory, if it is known and exists on this host. */
  project?: string;
  exists: (path: string) => boolean;
  loading: LoadMode;
  /** The current time, in milliseconds. */
  now: number;
}

export interface ResolvedReference {
  reference: Reference;
  target: Target;
}

const EMPTY_INDEX = Note.fromSource(INDEX, '');

/** An immutable snapshot of a memory directory. */
export class Memory {
  /** An empty note when there is no MEMORY.md. */
  readonly index: Note;
  private cachedBudget?: Budget;
  private cachedTopics?: Note[];

  constructor(
    readonly context: MemoryContext,
    readonly notes: ReadonlyMap<string, Note>,
    // These caches depend only on the paths and names of topics, so an edit of the index keeps them valid.
    readonly catalog = new Catalog(notes),
    private readonly resolvedByNote = new WeakMap<Note, ResolvedReference[]>(),
  ) {
    this.index = notes.get(INDEX) ?? EMPTY_INDEX;
  }

  get hasIndex(): boolean {
    return this.notes.has(INDEX);
  }

  get budget(): Budget {
    return (this.cachedBudget ??= measureBudget(this.index, this.context.loading));
  }

  get topics(): Note[] {
    return (this.cachedTopics ??= [...this.notes.values()].filter((note) => note.role === 'topic'));
  }

  /** The index and the topics, excluding notes of any other role. */
  get liveNotes(): Note[] {
    return this.hasIndex ? [this.index, ...this.topics] : this.topics;
  }

  /** Returns the references in `note` with their resolved targets. */
  getReferences(note: Note): ResolvedReference[] {
    if (note.references.length === 0) return [];
    let resolved = this.resolvedByNote.get(note);
    if (!resolved) {
      resolved = note.references.map((reference) => ({ reference, target: resolveReference(reference, note, this) }));
      this.resolvedByNote.set(note, resolved);
    }
    return resolved;
  }

  /** Returns the references to `path` from every other note that is not archived. */
  findReferencesTo(path: string): (ResolvedReference & { note: Note })[] {
    return [...this.notes.values()].flatMap((note) => {
      if (note.role === 'archived' || note.path === path) return [];
      const references = this.getReferences(note).filter(({ target }) => target.path === path);
      return references.map((resolved) => ({ ...resolved, note }));
    });
  }

  /** Returns a snapshot with `changes` applied. A null value removes the note at that path. */
  withNotes(changes: ReadonlyMap<string, Note | null>): Memory {
    if (changes.size === 0) return this;
    const notes = new Map(this.notes);
    const removedPaths = new Set<string>();
    let areNamesUnchanged = true;
    for (const [path, note] of changes) {
      const previous = notes.get(path);
      areNamesUnchanged &&=
        !!note && !!previous && (path === INDEX || note.frontmatter.name === previous.frontmatter.name);
      if (note) notes.set(path, note);
      else if (notes.delete(path)) removedPaths.add(normalizePathKey(`${this.context.directory}/${path}`));
    }
    if (areNamesUnchanged) {
      const memory = new Memory(this.context, notes, this.catalog, this.resolvedByNote);
      // Preserves the array's identity, so that caches keyed by it stay valid while the index is edited.
      if (changes.size === 1 && changes.has(INDEX)) memory.cachedTopics = this.topics;
      return memory;
    }
    // Files that a plan removes are still on disk, so `exists` must hide them.
    const exists = (path: string): boolean => !removedPaths.has(normalizePathKey(path)) && this.context.exists(path);
    return new Memory(removedPaths.size > 0 ? { ...this.context, exists } : this.context, notes);
  }
}

const EMPTY_CONTEXT: MemoryContext = { directory: '', home: '', loading: 'project', now: 0, exists: () => false };
/** The snapshot for a change that affects only files outside any memory directory. */
export const EMPTY_MEMORY = new Memory(EMPTY_CONTEXT, new Map());
