import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Memory, ResolvedReference } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import { formatLinkDestination } from '../../core/model/outline/style';
import { getStem } from '../../core/model/paths';
import { computeReachability } from '../../core/model/reachability';
import { getNoteTitle } from '../../core/model/summary';
import { maskSecrets } from '../../core/secrets/detect';
import { truncateText } from '../../core/text/truncate';
import { addDisposable } from '../disposables';
import type { Explorer } from '../explorer';
import { toOffset, toRange } from '../ui/documents';
import { formatNoteDetails } from '../ui/memory-text';
import { buildTooltip } from '../ui/safe-text';
import type { OpenNote, Store } from '../workspace/store';

type LinkProvider = vscode.DocumentLinkProvider & vscode.CompletionItemProvider;

const SELECTOR: vscode.DocumentSelector = { scheme: 'file', pattern: '**/*.md' };
const MAX_EXCERPT_LENGTH = 500;
/** All links of a document are sent to the renderer again after each edit. */
const MAX_LINK_COUNT = 3000;
/** Matches the opening delimiter and the partial target before the cursor. */
const LINK_START = /(\]\(|\[\[)([^()[\]]{0,200})$/;
const MAX_LINK_START_LENGTH = 202;

export function registerLinks({ store }: Explorer): void {
  const { languages } = vscode;
  const provider: LinkProvider & vscode.HoverProvider & vscode.ReferenceProvider = {
    provideDocumentLinks: (document) => listLinks(store, document),
    provideCompletionItems: (document, position) => completeLink(store, document, position),
    provideHover(document, position) {
      const openNote = store.getDocumentNote(document);
      return openNote && buildHover(openNote, position);
    },
    // Outside a link, this finds the references to the open note.
    provideReferences(document, position) {
      const openNote = store.getDocumentNote(document);
      return openNote?.directory.findReferencesTo(findReference(openNote, position)?.target.path ?? openNote.note.path);
    },
  };
  addDisposable(languages.registerDocumentLinkProvider(SELECTOR, provider));
  addDisposable(languages.registerHoverProvider(SELECTOR, provider));
  addDisposable(languages.registerReferenceProvider(SELECTOR, provider));
  addDisposable(languages.registerCompletionItemProvider(SELECTOR, provider, '(', '['));
}

async function listLinks(store: Store, document: vscode.TextDocument): Promise<vscode.DocumentLink[]> {
  // VS Code requests links once per document version, possibly before that version has been read.
  if (!store.getDocumentNote(document)) await store.findDirectory(document.uri)?.reload();
  const openNote = store.getDocumentNote(document);
  if (!openNote) return [];
  const { directory, memory, note } = openNote;
  const tooltip = t('Open');
  return memory
    .getReferences(note)
    .slice(0, MAX_LINK_COUNT)
    .flatMap(({ reference, target }) => {
      if (target.kind !== 'note' && target.kind !== 'file') return [];
      const uri = target.kind === 'note' ? directory.getUri(target.path) : vscode.Uri.file(target.path);
      const range = toRange(note, reference.form === 'label' ? reference : reference.targetSpan);
      return { range, target: uri, tooltip };
    });
}

function buildHover(openNote: OpenNote, position: vscode.Position): vscode.Hover | undefined {
  const resolved = findReference(openNote, position);
  const topic = resolved?.target.kind === 'note' ? openNote.memory.notes.get(resolved.target.path) : undefined;
  if (!resolved || !topic) return undefined;
  const header = buildTooltip(getNoteTitle(topic), topic.frontmatter.description, formatNoteDetails(topic));
  // Masks a longer prefix than is shown, because a truncated secret is not detected.
  const excerpt = truncateText(maskSecrets(topic.body.slice(0, 4 * MAX_EXCERPT_LENGTH)).trim(), MAX_EXCERPT_LENGTH);
  return new vscode.Hover([header, buildTooltip('', excerpt)], toRange(openNote.note, resolved.reference));
}

function findReference({ memory, note }: OpenNote, position: vscode.Position): ResolvedReference | undefined {
  const offset = toOffset(note, position);
  return memory
    .getReferences(note)
    .find(({ reference: { start, end }, target }) => target.path && start <= offset && offset <= end);
}

/** Completes topics after `](` and `[[`. Orphans sort first, because they are the most likely to need a link. */
function completeLink(store: Store, document: vscode.TextDocument, position: vscode.Position): vscode.CompletionItem[] {
  const { text } = document.lineAt(position);
  const [, opener, prefix = ''] =
    LINK_START.exec(text.slice(0, position.character).slice(-MAX_LINK_START_LENGTH)) ?? [];
  const openNote = opener ? store.findNote(document.uri) : undefined;
  if (!openNote) return [];

  const { memory, note } = openNote;
  const isWikilink = opener === '[[';
  // Undefined if the link has no closing delimiter yet.
  const suffix = /^[^\s()[\]]*(?=\)|\]\])/.exec(text.slice(position.character))?.[0];
  const closer = suffix !== undefined ? '' : isWikilink ? ']]' : ')';
  const range = new vscode.Range(position.translate(0, -prefix.length), position.translate(0, suffix?.length ?? 0));
  const reachability = computeReachability(memory);
  return memory.topics
    .filter((topic) => topic !== note)
    .map((topic) => {
      const label = isWikilink
        ? getWikilinkName(memory, topic)
        : posix.relative(`/${posix.dirname(note.path)}`, `/${topic.path}`);
      return {
        label: { label, description: maskSecrets(topic.frontmatter.description ?? '') },
        kind: vscode.CompletionItemKind.Reference,
        range,
        insertText: (isWikilink ? label : formatLinkDestination(label)) + closer,
        sortText: `${reachability.has(topic.path) ? 1 : 0}${label}`,
      };
    });
}

/** Returns the topic's `name` if a wikilink with it resolves to the topic, and otherwise the stem of its filename. */
function getWikilinkName({ catalog }: Memory, { path, frontmatter: { name } }: Note): string {
  return name && /^[^\s[\]|#]+$/.test(name) && catalog.findByName(name) === path ? name : getStem(path);
}
