import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../core/errors';
import type { Note } from '../core/model/note';
import { buildExcerpt, getSearchText, parseQueryTerms, searchNotes, type Excerpt } from '../core/search/search';
import { listAllMemoryLocations } from '../storage/discovery';
import {
  getCodexSearchDirectory,
  NoteCache,
  type NoteInDirectory,
  type SearchDirectory,
} from '../storage/discovery/note-cache';
import type { HostEnvironment } from '../storage/host';
import { forEachInSlices } from '../storage/time-slicing';

export { MAX_VISIBLE_RESULTS } from '../core/search/search';

export interface SearchMatch extends Excerpt {
  /** Absolute. */
  path: string;
  role: Note['role'];
  /** The name of the project or subagent. */
  directoryName: string;
  isReadOnly?: boolean;
}

export interface SearchResult {
  /** Best first. */
  matches: SearchMatch[];
  /** Includes the matches beyond the limit. */
  matchCount: number;
  fileCount: number;
  /** The normalized terms that every match contains. */
  terms: string[];
  /** An error message for each directory or file that could not be searched. */
  failures: string[];
}

/** Keeps the notes that it loads, so that a query does no I/O and a reload parses only modified files. */
export class MemorySearch {
  private readonly cache: NoteCache;
  private notes: NoteInDirectory[] = [];

  constructor(private readonly host: HostEnvironment) {
    this.cache = new NoteCache(host);
  }

  /** Replaces the searched notes with those of `directories` and of Codex. */
  async load(directories: readonly SearchDirectory[]): Promise<void> {
    const directoriesByPath = new Map(directories.map((directory) => [directory.path, directory]));
    const notes: NoteInDirectory[] = [];
    const items = this.cache.read([...directoriesByPath.values(), getCodexSearchDirectory(this.host)]);
    await forEachInSlices(items, (item) => {
      notes.push(item);
      // Fills the memoized text inside the time slice, not on the first keystroke.
      return getSearchText(item.note);
    });
    this.notes = notes;
  }

  /** An empty `query` matches every note. */
  search(query: string, limit = Infinity): SearchResult {
    const { hits, terms } = searchNotes(this.notes, query);
    const matches = hits.slice(0, limit).map(({ directory, note }) => ({
      ...buildExcerpt(note, terms),
      path: join(directory.path, note.path),
      role: note.role,
      directoryName: directory.name,
      isReadOnly: directory.isReadOnly,
    }));
    return { matches, matchCount: hits.length, fileCount: this.notes.length, terms, failures: this.cache.failures };
  }
}

/** Runs one query over every memory directory on this host. */
export async function searchAllMemory(host: HostEnvironment, cwd: string, query: string): Promise<SearchResult> {
  if (parseQueryTerms(query).length === 0) throw new UserError('invalid-argument', t('QUERY contains no search term.'));
  const memorySearch = new MemorySearch(host);
  await memorySearch.load(await listAllMemoryLocations(host, cwd));
  return memorySearch.search(query);
}
