import { sep } from 'node:path';
import { getWrittenText, type Message } from '../../../core/claude/transcripts/file-access';
import { appendTurn, findDistinctiveLine, type WriteExcerpt } from '../../../core/claude/transcripts/origin';
import { INDEX } from '../../../core/model/paths';
import type { HostEnvironment } from '../../host';
import type { MemoryLocation } from '../../location';
import { createLineBuffer, readMessages } from './lines';
import { scanTranscripts, listWrites, type ScanOptions, type WriteAccess } from './scan';

const MAX_EXCERPTS = 5;
/** The maximum distance between a write and its prompt. */
const LOOKBEHIND_BYTES = 32 * 1024 * 1024;

/**
 * Returns Claude's first and latest writes to `path`, oldest first. A section of the index, or a topic that has been
 * renamed or moved out of the index, is found by `text`.
 */
export async function readOrigin(
  host: HostEnvironment,
  location: MemoryLocation,
  { path, text }: { path: string; text: string },
  options: ScanOptions = {},
): Promise<WriteExcerpt[]> {
  const buffer = createLineBuffer();
  const readExcerpt = (write: WriteAccess, minOffset = 0): Promise<WriteExcerpt | undefined> => {
    const startOffset = Math.max(minOffset, write.offset - LOOKBEHIND_BYTES);
    return extractExcerpt(write, readMessages(write.transcript, startOffset, buffer, options.signal));
  };
  const writes = listWrites(await scanTranscripts({ host, location }, options)).sort((a, b) => a.time - b.time);
  const topicWrites = path === INDEX ? [] : writes.filter((write) => write.path === path);
  const selectedWrites = topicWrites.filter((_, index) => index === 0 || index > topicWrites.length - MAX_EXCERPTS);

  const excerpts: WriteExcerpt[] = [];
  for (const [index, write] of selectedWrites.entries()) {
    const previous = selectedWrites[index - 1];
    const excerpt = await readExcerpt(write, previous?.transcript === write.transcript ? previous.offset : 0);
    if (excerpt) excerpts.push(excerpt);
  }
  const line = findDistinctiveLine(text);
  if (excerpts.length > 0 || !line) return excerpts;
  for (const write of writes) {
    if (!(await readExcerpt(write, write.offset))?.written.includes(line)) continue;
    const excerpt = await readExcerpt(write);
    if (excerpt) return [path === INDEX ? { ...excerpt, written: findSection(excerpt.written, line) } : excerpt];
  }
  return [];
}

/** Returns undefined if `write` was denied or failed, or is not among `messages`. */
async function extractExcerpt(write: WriteAccess, messages: AsyncIterable<Message>): Promise<WriteExcerpt | undefined> {
  const { transcript, time, path } = write;
  const isSubagent = transcript.includes(`${sep}subagents${sep}`);
  let turns: Message[] = [];
  let excerpt: WriteExcerpt | undefined;
  for await (const message of messages) {
    if (excerpt) {
      const result = message.results.find(({ callId }) => callId === write.call);
      if (result) return result.isError ? undefined : excerpt;
      // A call without a result before the next prompt was interrupted with its session.
      if (message.text && message.role === 'user') break;
      continue;
    }
    turns = appendTurn(turns, message);
    const call = message.time === time && message.calls.find(({ id }) => id === write.call);
    if (!call) continue;
    const isEdit = call.name !== 'Write';
    excerpt = { transcript, isSubagent, time, turns, path, written: getWrittenText(call), isEdit };
  }
  return excerpt;
}

function findSection(indexText: string, line: string): string {
  return indexText.split(/\n\s*\n(?=#)/).find((section) => section.includes(line)) ?? indexText;
}
