import { styleText } from 'node:util';
import { maskSecrets } from '../core/secrets/detect';
import { clearProgress } from './progress';

type TextStyle = Parameters<typeof styleText>[0];

/** Output text. The elements of an array are concatenated. A style applies only on a terminal. */
export type Text = string | { style: TextStyle; text: string } | readonly Text[];

/** Control characters that must not reach the terminal: all but tabs and line ends. */
const UNSAFE_CHARACTERS = /(?![\t\n]|\r\n)[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

export function applyStyle(style: TextStyle, text: string): Text {
  return { style, text };
}

/** Writes `lines` with secrets masked and control characters escaped. */
export function printLines(lines: readonly Text[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length === 0) return;
  clearProgress();
  const text = lines.map((line) => [line, '\n']);
  const plainText = renderText(text, String);
  const maskedText = maskSecrets(plainText);
  // A secret can span segments, so output that contains one is written unstyled.
  const isStyled = maskedText === plainText && styleText('bold', '.', { stream }) !== '.';
  stream.write(isStyled ? renderText(text, escapeControlCharacters, stream) : escapeControlCharacters(maskedText));
}

export function printJson(value: unknown): void {
  clearProgress();
  const json = JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? maskSecrets(part) : part), 2);
  process.stdout.write(`${escapeControlCharacters(json)}\n`);
}

function escapeControlCharacters(text: string): string {
  return text.replace(UNSAFE_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function renderText(text: Text, escape: (segment: string) => string, stream?: NodeJS.WriteStream): string {
  if (typeof text === 'string') return escape(text);
  if (!('style' in text)) return text.map((part) => renderText(part, escape, stream)).join('');
  return stream ? styleText(text.style, escape(text.text), { stream }) : escape(text.text);
}
