import { t } from '@vscode/l10n';
import { formatNumber } from '../format';
import { INPUT_LIMITS } from '../limits';
import { getLeafBlocks, isUnclosedFence, type Block, type ParsedDocument } from '../markdown/blocks';
import { asMemoryType, findFrontmatter, readFrontmatter } from '../markdown/frontmatter';
import type { Frontmatter, FrontmatterBlock, MemoryType } from '../markdown/frontmatter';
import { mayContainDefinition, parseBlocks } from '../markdown/parse-blocks';
import { findReferences, mayContainReference, type Reference, type ReferenceCache } from '../markdown/references';
import { BOM, Lines, stripBom } from '../text/lines';
import { INDEX, getRole, type Role } from './paths';

type ReadProblem = 'not-utf8' | 'too-large' | 'too-dense' | 'no-access' | 'not-a-file';

export interface NoteFile {
  path: string;
  /** The full content, including any BOM. Lossily decoded if it is not UTF-8, and empty if it is unreadable. */
  source: string;
  byteLength: number;
  /** The mtime in milliseconds. If Memory Explorer made the last edit, the mtime before that edit. */
  mtimeMs: number;
  problem?: ReadProblem;
  /** True for a symbolic link whose target is outside the memory directory. */
  isOutside?: boolean;
  isReadOnly?: boolean;
}

/** A Markdown file. Each property is parsed on first access, and parsing never throws. */
export class Note {
  readonly path: string;
  readonly role: Role;
  /** The source without its BOM. All offsets are relative to it. */
  readonly text: string;
  readonly frontmatterBlock: FrontmatterBlock | undefined;
  private cachedLines?: Lines;
  private cachedFrontmatter?: Frontmatter;
  private cachedParse?: ParsedDocument;
  private cachedReferences?: Reference[];

  constructor(
    readonly file: NoteFile,
    /** Shared by the edited versions of an index, so that a keystroke reparses the links of only one block. */
    private readonly referenceCache: ReferenceCache | undefined = file.path === INDEX ? { blocks: [] } : undefined,
  ) {
    this.path = file.path;
    this.role = getRole(file.path);
    this.text = stripBom(file.source);
    const block = findFrontmatter(this.text);
    const isContent = block && this.role === 'index' && !looksLikeYaml(this.text.slice(block.start, block.end));
    this.frontmatterBlock = isContent ? undefined : block;
  }

  static fromSource(path: string, source: string, time = 0): Note {
    return new Note({ path, source, byteLength: Buffer.byteLength(source), mtimeMs: time });
  }

  /** Returns a copy whose text is `text`, preserving the BOM. */
  withText(text: string): Note {
    const source = (this.file.source.startsWith(BOM) ? BOM : '') + text;
    return new Note({ ...this.file, source, byteLength: Buffer.byteLength(source) }, this.referenceCache);
  }

  get lines(): Lines {
    return (this.cachedLines ??= new Lines(this.text));
  }

  get body(): string {
    return this.text.slice(this.frontmatterBlock?.bodyStart ?? 0);
  }

  /** The index of the first line after the frontmatter. */
  get bodyLine(): number {
    return this.frontmatterBlock ? this.lines.getLineIndex(this.frontmatterBlock.bodyStart - 1) + 1 : 0;
  }

  get frontmatter(): Frontmatter {
    const block = this.frontmatterBlock;
    return (this.cachedFrontmatter ??= block ? readFrontmatter(this.text, block) : { isValid: true });
  }

  get type(): MemoryType | undefined {
    return asMemoryType(this.frontmatter.type);
  }

  /** The frontmatter's `modified` timestamp, or `file.time` if that is missing or invalid. */
  get modified(): number {
    return Date.parse(this.frontmatter.modified ?? '') || this.file.mtimeMs;
  }

  get blocks(): Block[] {
    return this.parsed.blocks;
  }

  get references(): Reference[] {
    if (this.cachedReferences) return this.cachedReferences;
    const { body } = this;
    // The outline needs every block of the index, and a definition can turn text in any block into a link.
    const needsAllBlocks = this.role === 'index' || mayContainDefinition(body);
    const parsed = mayContainReference(body) && (needsAllBlocks ? this.parsed : this.parse(mayContainReference));
    return (this.cachedReferences = parsed ? findReferences(this.lines, parsed, this.referenceCache) : []);
  }

  private get parsed(): ParsedDocument {
    return (this.cachedParse ??= this.parse());
  }

  private parse(isRelevant?: (text: string) => boolean): ParsedDocument {
    if (this.file.problem === 'too-dense' || !this.body) return { blocks: [], env: {} };
    const parsed = parseBlocks(this.lines, this.bodyLine, isRelevant);
    const lastBlock = parsed.blocks.at(-1);
    if (this.role !== 'index' || !lastBlock || !isUnclosedFence(this.lines, lastBlock)) return parsed;
    // In Markdown, the rest of the file is code. Claude reads the raw text, so the entries there still apply.
    lastBlock.end = lastBlock.start + 1;
    const remainder = parseBlocks(this.lines, lastBlock.end);
    return { blocks: [...parsed.blocks, ...remainder.blocks], env: { ...remainder.env, ...parsed.env } };
  }
}

/** Distinguishes frontmatter from content that follows a leading thematic break. Claude Code drops both. */
function looksLikeYaml(block: string): boolean {
  return /^\s*([\w-]+:|$)/.test(block) && !/\]\(|\n## /.test(block);
}

/** Returns the diagnostic message for a file that cannot be read as a note. */
export function describeReadProblem(path: string, problem: ReadProblem): string {
  const maxMarks = formatNumber(INPUT_LIMITS.fileMarks);
  const messages = {
    'not-utf8': t('{0} is not UTF-8 text, so Claude reads it garbled. Save it as UTF-8.', path),
    'too-large': t('{0} is over {1} MiB, which is too large to read.', path, INPUT_LIMITS.fileBytes / 1024 / 1024),
    'too-dense': t('{0} has over {1} lines, items, cells and links, which is too many to check.', path, maxMarks),
    'no-access': t('{0} cannot be opened. Check its permissions.', path),
    'not-a-file': t('{0} is not a regular file.', path),
  };
  return messages[problem];
}

/** Returns the start offset of each unresolved git conflict, ignoring markers inside code blocks. */
export function findConflictOffsets(note: Note): number[] {
  const { text } = note;
  if (!text.includes('<<<<<<<')) return [];
  const lastEndMarkerOffset = text.lastIndexOf('\n>>>>>>>');
  const codeBlocks = getLeafBlocks(note.blocks).filter((block) => block.kind === 'code');
  const isInCodeBlock = (offset: number): boolean => {
    const line = note.lines.getLineIndex(offset);
    return codeBlocks.some(({ start, end }) => start < line && line < end);
  };
  return [...text.matchAll(/^<{7}(?: |$)/gm)]
    .map(({ index }) => index)
    .filter((offset) => offset < lastEndMarkerOffset && !isInCodeBlock(offset));
}
