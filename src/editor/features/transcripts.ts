import { setTimeout as sleep } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { readOrigin, readUsage } from '../../app/transcripts';
import { describeOrigin } from '../../core/claude/transcripts/origin';
import type { Usage } from '../../core/claude/transcripts/usage';
import { memoize } from '../../core/collections';
import { formatNumber } from '../../core/format';
import type { Note } from '../../core/model/note';
import type { Explorer } from '../explorer';
import { chooseMemories, type SelectedMemory, type Selection } from '../ui/choose';
import { createContextKeySetter, registerCommand, showNotification } from '../ui/commands';
import { formatRelativeTime } from '../ui/memory-text';
import { ReadOnlyDocuments } from '../ui/read-only';
import { withReadingProgress } from '../ui/reading-progress';
import type { WatchedDirectory } from '../workspace/watched-directory';

/** The maximum time that a tooltip waits for the read counts. */
const TOOLTIP_TIMEOUT_MS = 300;
const USAGE_MAX_AGE_MS = 30_000;
/** Also the id of a language with no grammar, which the manifest sets to wrap its lines. */
const ORIGIN_SCHEME = 'memory-explorer-origin';

/** The usage that was last read from a directory's transcripts. */
interface UsageCache {
  usage?: Usage;
  pendingRead?: Promise<Usage | undefined>;
  /** Tooltips do not trigger a read before this time. */
  expiresAt: number;
}

const getCache = memoize<WatchedDirectory, UsageCache>(() => ({ expiresAt: 0 }));

/** Returns undefined if the user cancels. */
function refreshUsage(directory: WatchedDirectory): Promise<Usage | undefined> {
  const cache = getCache(directory);
  const { host, location } = directory.target;
  return (cache.pendingRead ??= withReadingProgress((options) => readUsage(host, location, options))
    .then((usage) => {
      // After a cancellation, only a command starts another read. A hover must not.
      cache.expiresAt = usage ? Date.now() + USAGE_MAX_AGE_MS : Infinity;
      cache.usage = usage ?? cache.usage;
      return usage;
    })
    .finally(() => (cache.pendingRead = undefined)));
}

/** Adds read counts to the tree. No transcript is opened until a tooltip or a command needs it. */
export function registerTranscripts(explorer: Explorer): void {
  const setSortedByUse = createContextKeySetter('sortedByUse');
  const { store, tree } = explorer;

  /** Sorts by descending read count, then by descending time of the last read. */
  const getSortKey = (directory: WatchedDirectory, note: Note): number => {
    const stats = getCache(directory).usage?.reads.get(note.path);
    return stats ? -(stats.count + stats.lastTime / Number.MAX_SAFE_INTEGER) : 0;
  };
  const setSorted = (isSorted: boolean): void => {
    tree.getSortKey = isSorted ? getSortKey : undefined;
    tree.redraw();
    setSortedByUse(isSorted);
  };

  tree.describeTopic = async (directory, note) => {
    const cache = getCache(directory);
    if (Date.now() >= cache.expiresAt) {
      // A tooltip does not report errors.
      const refresh = Promise.allSettled([refreshUsage(directory)]);
      const isTimedOut = (await Promise.race([refresh, sleep(TOOLTIP_TIMEOUT_MS, true)])) === true;
      // VS Code caches a tooltip until the tree is redrawn.
      if (isTimedOut) void refresh.then(() => tree.redraw());
    }
    return cache.usage && note.role === 'topic' ? formatReadStats(cache.usage, note) : undefined;
  };
  registerCommand('sortByUse', async () => {
    for (const directory of store.directories) if (!(await refreshUsage(directory))) return;
    if (store.directories.some((directory) => getCache(directory).usage?.reads.size)) return setSorted(true);
    showNotification(t('Claude has opened no topic in the transcripts that are kept, so there is nothing to sort by.'));
  });
  registerCommand('sortAsListed', () => setSorted(false));
  const originDocuments = new ReadOnlyDocuments(ORIGIN_SCHEME);
  registerCommand('showOrigin', (...selection: Selection) => showOrigin(explorer, selection, originDocuments));
}

function formatReadStats({ reads, sessions }: Usage, { path }: Note): string | undefined {
  const [firstSessionTime] = sessions;
  if (firstSessionTime === undefined) return undefined;
  const since = new Date(firstSessionTime).toLocaleDateString(vscode.env.language, { dateStyle: 'medium' });
  const count = sessions.length;
  const period =
    count === 1 ? t('1 session since {0}', since) : t('{0} sessions since {1}', formatNumber(count), since);
  const stats = reads.get(path);
  if (!stats) return t('Not opened by Claude in {0}.', period);
  const lastRead = formatRelativeTime(stats.lastTime);
  return stats.count === 1
    ? t('Opened by Claude once in {0}, {1}.', period, lastRead)
    : t('Opened by Claude {0} times in {1}, last {2}.', formatNumber(stats.count), period, lastRead);
}

/** Opens the conversation that wrote a memory as read-only plain text. */
async function showOrigin(explorer: Explorer, selection: Selection, documents: ReadOnlyDocuments): Promise<void> {
  const prompt = t('Which memory do you want to check against its conversation?');
  const [selected] = await chooseMemories(explorer, selection, prompt);
  const { directory, note, lines, title } = selected;
  const subject = { path: note.path, text: lines ? note.lines.slice(lines) : note.body };
  const { host, location } = directory.target;
  const excerpts = await withReadingProgress((options) => readOrigin(host, location, subject, options));
  if (!excerpts) return;
  if (excerpts.length === 0) return showNotification(explainMissingOrigin(selected));

  const formatTime = (time: number): string =>
    new Date(time).toLocaleString(vscode.env.language, { dateStyle: 'long', timeStyle: 'short' });
  const uri = documents.add(t('Origin'), () => describeOrigin(title, excerpts, formatTime));
  const opened = await vscode.workspace.openTextDocument(uri);
  const document = await vscode.languages.setTextDocumentLanguage(opened, ORIGIN_SCHEME);
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside });
}

function explainMissingOrigin({ note, title }: SelectedMemory): string {
  return note.frontmatter.originSessionId
    ? t(
        'The conversation that wrote “{0}” is not on this machine any more. Claude Code deletes old transcripts (cleanupPeriodDays).',
        title,
      )
    : t(
        'No transcript on this machine shows Claude writing “{0}”. It was written by hand or elsewhere, or its transcript has been deleted.',
        title,
      );
}
