// Attributes external changes to conversations. The result is stored, because Claude Code deletes old transcripts.
import { basename } from 'node:path';
import type { Conversation, HistoryRecord } from '../../core/history/record';
import { maskSecrets } from '../../core/secrets/detect';
import { truncateText } from '../../core/text/truncate';
import { stripInlineMarkdown } from '../../core/text/strip-markdown';
import { createLineBuffer, readMessages } from '../claude/transcripts/lines';
import { listWrites, scanTranscripts } from '../claude/transcripts/scan';
import type { MemoryLocation } from '../location';
import { withLock } from '../writer/lock';
import type { History } from './history';

/** A write's transcript timestamp precedes the file's mtime, by minutes if Claude waited for permission. */
const TOLERANCE_MS = { before: 5 * 60_000, after: 2000 };

/** Returns `records` with `conversations` set where a transcript shows the write. */
export async function attachConversations(
  history: History,
  location: MemoryLocation,
  records: readonly HistoryRecord[],
): Promise<HistoryRecord[]> {
  const unattributed = records.filter(({ source, conversations }) => source === 'outside' && !conversations);
  if (unattributed.length === 0) return [...records];
  const transcripts = await scanTranscripts({ host: history.host, location }, { hasTimeout: true });
  const writesByPath = Map.groupBy(listWrites(transcripts), ({ path }) => path);
  const conversationCache = new Map<string, Conversation>();
  const byRecordId = new Map<string, Conversation[]>();
  for (const { id, time, since = time, steps } of unattributed) {
    const maxTime = Date.parse(time) + TOLERANCE_MS.after;
    const recordWrites = steps.flatMap((step) => {
      // A write before the file's previous version belongs to that version.
      const minTime = Math.max(Date.parse(since) - TOLERANCE_MS.before, step.time ?? 0);
      return writesByPath.get(step.path)?.filter((write) => write.time > minTime && write.time <= maxTime) ?? [];
    });
    const files = recordWrites.map(({ transcript }) => transcript.replace(/[\\/]subagents[\\/].*/, '.jsonl'));
    for (const file of new Set(files)) {
      const conversation = conversationCache.get(file) ?? (await readConversation(file));
      conversationCache.set(file, conversation);
      byRecordId.set(id, [...(byRecordId.get(id) ?? []), conversation]);
    }
  }
  const saveConversations = async (): Promise<void> => {
    for (const [id, conversations] of byRecordId) {
      const record = history.get(id);
      if (record) history.save({ ...record, conversations });
    }
  };
  if (byRecordId.size > 0) await withLock(history.stateDirectory, saveConversations).catch(() => undefined);
  return records.map((record) => ({ ...record, conversations: byRecordId.get(record.id) ?? record.conversations }));
}

async function readConversation(transcript: string): Promise<Conversation> {
  const id = basename(transcript, '.jsonl');
  for await (const { role, text } of readMessages(transcript, 0, createLineBuffer()))
    if (role === 'user' && text && !text.startsWith('<'))
      return { id, opening: truncateText(stripInlineMarkdown(maskSecrets(text)), 60) };
  return { id, opening: '' };
}
