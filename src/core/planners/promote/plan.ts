// Moves memories verbatim to an instruction file, a skill or a docs page, and archives the originals.
//
//   feedback_pnpm.md, and its index line   →   CLAUDE.md gains "## Use pnpm" and the body; .archive/feedback_pnpm.md
import { dirname, join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { assertWritable } from '../../change/edit-builder';
import { createProposal, type Proposal } from '../../change/proposal';
import { findDroppedSpans } from '../../claude/loading';
import { isWithin } from '../../claude/paths';
import { UserError } from '../../errors';
import { formatShortList } from '../../format';
import { getLoadedContent } from '../../instructions/cost';
import { describeSkipReason } from '../../instructions/describe';
import { computeImportInsertion, findImportMentions, resolveImportPath } from '../../instructions/mentions';
import { MAX_LOADED_BYTES } from '../../limits';
import { isUnclosedFence } from '../../markdown/blocks';
import type { Memory } from '../../model/memory';
import { Note } from '../../model/note';
import { findOtherReferrers } from '../../model/outline/listings';
import { isMarkdown, isAbsolutePath } from '../../model/paths';
import { executeOperations } from '../../operations';
import { findSecrets } from '../../secrets/detect';
import { contains, toLineSpan } from '../../text/lines';
import {
  findRequiredImports,
  appendSource,
  createsNewFile,
  formatDisplayPath,
  getDefaultName,
  isInstructionKind,
  resolveDestinationFile,
  validateDestinationName,
} from './destination';
import type { PromoteContext } from './destination';
import type { PromoteSource } from './source';

const CODEX_LIMIT_BYTES = 32 * 1024;

export function planPromote(memory: Memory, sources: readonly PromoteSource[], context: PromoteContext): Proposal {
  const { destination, allowsSecret, getFileInfo } = context;
  const { kind } = destination;
  const formatPath = (path: string): string => formatDisplayPath(context, path);
  const editedNotes = new Map<string, Note>();
  const messages: string[] = [];
  const warnings: string[] = [];

  for (const { importer, imported } of findRequiredImports(context, kind).toReversed()) {
    const note = editedNotes.get(importer) ?? openForWriting(context, importer);
    const { offset, line } = computeImportInsertion(note.text, getFileInfo(importer).realPath, imported);
    editedNotes.set(importer, note.withText(note.text.slice(0, offset) + line + note.text.slice(offset)));
    messages.unshift(t('{0} gets an import, so that Claude reads {1}.', formatPath(importer), formatPath(imported)));
  }
  if (kind === 'doc')
    messages.push(
      t('Claude does not load a docs page by itself. Link to it from CLAUDE.md if Claude should know of it.'),
    );

  let path = '';
  for (const source of sources) {
    const name = destination.name ?? getDefaultName(kind, source);
    const nameError = createsNewFile(kind) && validateDestinationName(kind, name);
    if (nameError) throw new UserError('invalid-argument', `${name}: ${nameError}`);
    path = resolveDestinationFile(context, kind, name);
    const displayPath = formatPath(path);
    if (createsNewFile(kind) && (editedNotes.has(path) || getFileInfo(path).note))
      throw new UserError('already-exists', t('{0} already exists. Choose another name.', displayPath));
    const before = editedNotes.get(path) ?? openForWriting(context, path);
    const after = before.withText(appendSource(before.text, path, destination, source));
    const addedText = appendSource('', path, { kind }, source);
    const lastBlock = before.blocks.at(-1);
    if (lastBlock && isUnclosedFence(before.lines, lastBlock)) {
      const message = t('{0} ends in an unclosed code fence, so appended text would become code.', displayPath);
      throw new UserError('not-applicable', message, path);
    }
    if (isInstructionKind(kind)) assertTextLoads(after, addedText);
    editedNotes.set(path, after);

    const isShared = getFileInfo(path).isCommittable || (kind !== 'local' && kind !== 'user');
    if (isShared && findSecrets(addedText).length > 0) {
      const warning = t(
        '“{0}” seems to hold a credential. Others may get {1}, and what is committed stays in git’s history.',
        source.title,
        displayPath,
      );
      if (!allowsSecret) throw new UserError('contains-secret', warning);
      warnings.push(warning);
    }
    warnings.push(...collectPromoteWarnings(memory, context, { sources, source, path, text: after.text }));
  }

  const externalChanges = [...editedNotes].map(([filePath, note]) => {
    return { path: filePath, before: getFileInfo(filePath).note?.file.source ?? null, after: note.file.source };
  });
  const title =
    sources.length > 1
      ? t('Promoted {0} memories to {1}', sources.length, formatPath(context.basePaths[kind]))
      : t('Promoted “{0}” to {1}', sources[0]?.title ?? '', formatPath(path));
  const operations = sources.map((source) => source.archiveOperation);
  const edit = { ...executeOperations(memory, operations), title, externalChanges, subject: undefined };
  return createProposal(memory, edit, { messages, warnings: [...new Set(warnings)] });
}

/** Returns the note at `path`, or an empty one. Throws if it must not be written, or if Claude Code would skip it. */
function openForWriting(context: PromoteContext, path: string): Note {
  const { kind } = context.destination;
  const { note = Note.fromSource(path, ''), realPath, skipReason } = context.getFileInfo(path);
  const name = formatDisplayPath(context, path);
  if (!isMarkdown(realPath))
    throw new UserError('not-writable', t('{0} is a symlink to {1}, which is not a Markdown file.', name, realPath));
  if (!context.trusted && kind !== 'user' && !isWithin(realPath, context.start, context.platform))
    throw new UserError(
      'untrusted-directory',
      t('Restricted Mode: {0} resolves to a path outside the workspace. Trust the workspace to modify it.', name),
    );
  assertWritable(note);
  if (!skipReason || !isInstructionKind(kind)) return note;
  const reason = describeSkipReason(skipReason, path);
  throw new UserError('not-applicable', `${t('Claude would not load {0}.', name)} ${reason}`);
}

/** Throws unless the part of `note` that Claude Code loads ends with `addedText`. */
function assertTextLoads(note: Note, addedText: string): void {
  const getLoadedText = (source: Note): string => getLoadedContent(source).loadedText.replaceAll('\r', '');
  const expectedSuffix = getLoadedText(Note.fromSource(note.path, addedText));
  if (note.file.byteLength <= MAX_LOADED_BYTES && getLoadedText(note).endsWith(expectedSuffix)) return;
  const message = t(
    'Claude would not load text appended to {0}: the file would exceed 4 MiB, or has an unclosed <!-- or ---.',
    note.path,
  );
  throw new UserError('not-applicable', message);
}

/** `text` is the content of `path` once `source`, one of the `sources` of the change, is appended. */
type AppendedSource = { sources: readonly PromoteSource[]; source: PromoteSource; path: string; text: string };

/** Reports syntax whose effect is different in the destination file. */
function collectPromoteWarnings(memory: Memory, context: PromoteContext, appended: AppendedSource): string[] {
  const { sources, source, path, text } = appended;
  const { kind, paths = [] } = context.destination;
  const { realPath, isCommittable } = context.getFileInfo(path);
  const body = Note.fromSource(path, `# \n\n${source.body}`);
  const referrers = source.note === memory.index ? [] : findOtherReferrers(memory, [source.note]);
  const imports = isInstructionKind(kind) && formatList(findEffectiveImports(memory, body, dirname(realPath)));
  const outgoingLinks = formatList(findBreakingLinks(memory, source, dirname(path)));
  const remainingReferrers = formatList(referrers.filter((file) => !sources.some(({ note }) => note.path === file)));
  const substitutions = kind === 'skill' && formatList(source.body.match(/!`[^`\n]+`|```!|\$(?:ARGUMENTS|\d)/g) ?? []);
  const dropsComments = isInstructionKind(kind) && findDroppedSpans(body, 'imported').length > 0;
  const mayBeCommitted = kind === 'local' && isCommittable;
  const leavesProject = kind !== 'user' && !isWithin(realPath, context.start, context.platform);
  return [
    imports &&
      t('There, {0} imports the whole file. Put it in backticks, outside a list, if you only mean the name.', imports),
    outgoingLinks && t('These links will lead nowhere from there: {0}', outgoingLinks),
    remainingReferrers &&
      t('Its links will be dead in {0}, since the memory moves to the archive.', remainingReferrers),
    substitutions && t('In a skill, Claude Code runs or replaces this: {0}', substitutions),
    !context.hasMatchingFile && t('No file of the project matches {0}, so the rule would not load.', formatList(paths)),
    kind === 'agents' && getCodexWarning(context, path, text),
    dropsComments && t('Claude Code drops HTML comments there, so Claude will not see them.'),
    mayBeCommitted && t('The project’s .gitignore does not list CLAUDE.local.md, so it could be committed.'),
    leavesProject && t('A symbolic link takes this text out of the project, to {0}.', realPath),
  ].flatMap((warning) => warning || []);
}

function formatList(items: readonly string[]): string {
  return formatShortList([...new Set(items)]);
}

/** Codex reads the user's AGENTS.md, then the project's, up to a shared limit. An override file replaces either. */
function getCodexWarning({ getFileInfo, codexHome }: PromoteContext, path: string, text: string): string | undefined {
  const readText = (directory: string, name: string): string => getFileInfo(join(directory, name)).note?.text ?? '';
  if (readText(dirname(path), 'AGENTS.override.md').trim())
    return t('Codex reads AGENTS.override.md here in the place of AGENTS.md, so it will not see this.');
  const userText = readText(codexHome, 'AGENTS.override.md') || readText(codexHome, 'AGENTS.md');
  if (Buffer.byteLength(userText + text) <= CODEX_LIMIT_BYTES) return undefined;
  return t('By default Codex reads only the first 32 KiB of its instructions, and this text would end past that.');
}

/** Returns the mentions in `body` that would import an existing file from `directory`. */
function findEffectiveImports({ context }: Memory, body: Note, directory: string): string[] {
  const exists = (path: string): boolean => context.exists(resolveImportPath(path, directory, context.home));
  return findImportMentions(body).flatMap(({ path }) => (path && exists(path) ? `@${path}` : []));
}

/** Returns the links of the source that resolve from the memory directory but not from `directory`. */
function findBreakingLinks(memory: Memory, { note, spans }: PromoteSource, directory: string): string[] {
  return memory.getReferences(note).flatMap(({ reference: { form, line, target: href }, target }) => {
    const isLink = form === 'link' || form === 'wikilink';
    if (!isLink || target.kind === 'none' || target.kind === 'missing') return [];
    if (!spans.some((span) => contains(span, toLineSpan(line)))) return [];
    if (form === 'wikilink') return `[[${href}]]`;
    const isAbsolute = isAbsolutePath(href) || /^(~\/|file:)/.test(href);
    return isAbsolute || (target.kind === 'file' && memory.context.exists(resolve(directory, href))) ? [] : href;
  });
}
