import { t } from '@vscode/l10n';
import { maskSecrets } from '../../secrets/detect';
import { splitLines } from '../../text/lines';
import type { Message } from './file-access';

/** One write to a note by Claude. */
export interface WriteExcerpt {
  transcript: string;
  isSubagent: boolean;
  time: number;
  /** The turns that precede the write. */
  turns: Message[];
  /** Relative to the memory directory. */
  path: string;
  written: string;
  /** `written` replaced a part of the file, not its whole content. */
  isEdit: boolean;
}

const MAX_TURNS = 8;
const MAX_TURN_LENGTH = 4000;
const MIN_DISTINCTIVE_BYTES = 16;

/** Returns the last `MAX_TURNS` of `turns` and `message`, always including the user's latest prompt. */
export function appendTurn(turns: readonly Message[], message: Message): Message[] {
  const extended = message.text ? [...turns, message] : [...turns];
  const promptIndex = extended.findLastIndex(({ role }) => role === 'user');
  return extended.length > MAX_TURNS ? extended.toSpliced(promptIndex === 0 ? 1 : 0, 1) : extended;
}

/** Returns the longest line of `text`, or undefined if that is too short to identify `text` in another file. */
export function findDistinctiveLine(text: string): string | undefined {
  const lines = splitLines(text).map((line) => line.trim());
  const [longestLine = ''] = lines.sort((a, b) => b.length - a.length);
  return Buffer.byteLength(longestLine) >= MIN_DISTINCTIVE_BYTES ? longestLine : undefined;
}

/** Formats `excerpts` as plain text with secrets masked. */
export function describeOrigin(
  title: string,
  excerpts: readonly WriteExcerpt[],
  formatTime: (time: number) => string,
): string {
  const paragraphs = excerpts.flatMap(({ transcript, isSubagent, time, turns, path, written, isEdit }) => {
    const userLabel = isSubagent ? t('Claude, to a subagent:') : t('You:');
    return [
      `${'─'.repeat(40)}\n${formatTime(time)}\n${transcript}`,
      ...turns.map(({ role, text }) => formatQuotation(role === 'user' ? userLabel : t('Claude:'), text)),
      formatQuotation(isEdit ? t('Claude added to {0}:', path) : t('Claude wrote {0}:', path), written),
    ];
  });
  return `${[maskSecrets(t('Origin of “{0}”', title)), ...paragraphs].join('\n\n')}\n`;
}

/** Indents `text`, so that none of its lines can be mistaken for a `label`. */
function formatQuotation(label: string, text: string): string {
  const masked = maskSecrets(text.trim()).replace(/[^\P{Cc}\t\n]/gu, '');
  const truncated = masked.length > MAX_TURN_LENGTH ? `${masked.slice(0, MAX_TURN_LENGTH)}\n[…]` : masked;
  return `${label}\n${truncated.replace(/^(?=.)/gm, '    ')}`;
}
