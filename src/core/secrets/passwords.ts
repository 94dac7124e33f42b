// Detects credentials by their context: after a label, in a command, or in a URL.
import type { Span } from '../text/lines';
import { combinePatterns, createPhrasePattern, concatPatterns } from '../text/patterns';

const PASSWORD_LABEL = createPhrasePattern('pass(?:word|wd|phrase), (?<![a-z])(?:pass|pwd?), パスワード');
const KEY_LABEL = createPhrasePattern(
  '(?:api|access|secret|private|account)[ _-]?key, secret, token, トークン, シークレット, API ?キー, アクセスキー',
);
const INLINE_SPACE = /[^\S\r\n]{0,40}/;
const LABEL_SEPARATOR = concatPatterns(
  /["'`*]{0,3}(?: (?:for|of) [\w -]{1,30}?)?/,
  combinePatterns(concatPatterns(INLINE_SPACE, /=>|:=|[:=：＝は|]/, /\*{2}(?=\s)|/, INLINE_SPACE), / is | (?=`)/),
);
const COMMAND_PREFIX = combinePatterns(
  /\b(?:Bearer|Authorization: Basic) (?=\S{16})|--password |\bsshpass -p ?/,
  /\bmysql\w{0,5} .{0,80}? -p|\bcurl .{0,80}?-u [\w.@-]{1,40}:/,
);
export const VALUE_PREFIX = new RegExp(
  `(${combinePatterns(concatPatterns(PASSWORD_LABEL, LABEL_SEPARATOR), COMMAND_PREFIX).source})|${concatPatterns(KEY_LABEL, LABEL_SEPARATOR).source}`,
  'gi',
);
/** Occurs in every match of `VALUE_PREFIX`, which is slow to compile. */
export const PREFIX_KEYWORD = /pass|pw|key|secret|token|bearer|basic|mysql|curl|パスワード|トークン|シークレット|キー/i;
const QUOTED =
  /^(?:\*\*)?(?:`([^`\r\n]+)`|"([^\r\n]+?)"(?![\w"])|'([^\r\n]+?)'(?![\w'])|「([^」\r\n]+)」)|^\*\*(\S+?)\*\*/d;
/** An unquoted value ends with its word, its code span or string, or the next field of a connection string or query. */
const UNQUOTED_VALUE_END = /[^!-~]|[`"]|'[,)]|\\n|;(?=[A-Z][a-z][A-Za-z ]{1,24}=)|&(?=[a-z_]{2,}=)|$/;
const URL_CREDENTIALS = /:\/\/([^\s:/@"'`]{0,64}):([^\s/"'`]{4,200})@([\w.-]{1,200})/dg;
const LOCAL_HOST = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|host|[a-z]+)$/;
const MAX_VALUE_LENGTH = 2000;
const MIN_VALUE_LENGTH = { password: 6, key: 16 };

const PLACEHOLDER = combinePatterns(
  createPhrasePattern('example, sample, dummy, fake, placeholder, redacted, change_?me, your[_-]'),
  /x{5}|\*{3}|\.{3}|•/,
  /^(\$\{?\(?[a-z_][\w.]*(:[-?].*)?[})]|[<{%]+[\w.-]+[>}%]+)$/,
  /^(pass(word|wd)?|secret|test|admin|root|user|postgres)[\d!]*$/,
);
const VARIABLE = /^\$?[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^\$\(|^(var\()?--[a-z]|^\$([A-Z]+|[a-z]+([A-Z_][a-z]+)*)$/;
const PATH = /^[~.]{0,2}\/[\w./-]+$|:\/\/|^arn:|\benv\.|^[\w-]+(\.[a-z]\w*)+$|^[a-z-]+(\/[\w.-]+)+$/;
const FILE = /^(?:[A-Z]:)?[\w~.%@\\/-]+\.(?:json|txt|env|pem|key|ya?ml|toml|pickle)$/;
const FUNCTION_CALL =
  /^([a-z]+([A-Z_][a-z]+)*\d*\.)*[A-Za-z][a-z]{2,}([A-Z_][a-z]+)*[(<[]([a-zA-Z_.]{3,}|\d*)([)>\],'.]|$)/;
const ALGORITHM = /^(1password|argon2|pbkdf2|[ab]?s?crypt|sha-?\d|aes-?\d|base\d\d|[hre]s\d{3}|oauth|utf-?\d)/i;
const NUMBER_OR_VERSION = /^v?\d+[.-]\d|^\d+[+-]?[a-z-]+$|^\d+\/\d|^T[+-]\d+[a-z]*$/i;
const NON_SECRETS = [PLACEHOLDER, VARIABLE, PATH, FILE, FUNCTION_CALL, ALGORITHM, NUMBER_OR_VERSION];
/** These labels are also common words, so a list of words after them is not a secret. */
const AMBIGUOUS_LABEL = /^(?:pass|token)\b/i;
const WORD_LIST = /^[a-z]{3,}\d?([+,][a-z]{3,}\d?)+$/;

export function findPasswords(text: string): Span[] {
  const prefixMatches = PREFIX_KEYWORD.test(text) ? [...text.matchAll(VALUE_PREFIX)] : [];
  return [
    ...(text.includes('://') ? [...text.matchAll(URL_CREDENTIALS)].flatMap(getUrlPassword) : []),
    ...prefixMatches.flatMap(({ 0: prefix, 1: passwordPrefix, index }) => {
      const valueOffset = index + prefix.length;
      const { start, end } = findLeadingValue(
        text.slice(valueOffset, valueOffset + MAX_VALUE_LENGTH),
        prefix.includes('|'),
      );
      const value = text.slice(valueOffset + start, valueOffset + end);
      const isSecret = value.length >= MIN_VALUE_LENGTH[passwordPrefix ? 'password' : 'key'] && looksRandom(value);
      const isWordList = AMBIGUOUS_LABEL.test(prefix) && WORD_LIST.test(value);
      return isSecret && !isWordList ? { start: valueOffset + start, end: valueOffset + end } : [];
    }),
  ];
}

function getUrlPassword({ 1: user, 2: password = '', 3: host = '', indices }: RegExpExecArray): Span[] {
  const [start = 0, end = 0] = indices?.[2] ?? [];
  const isDefault = password === user || (LOCAL_HOST.test(host) && !looksRandom(password));
  return isDefault || PLACEHOLDER.test(password) || VARIABLE.test(password) || /^[A-Z_]+$/.test(password)
    ? []
    : [{ start, end }];
}

/** Returns the span of the value at the start of `text`. */
function findLeadingValue(text: string, isInTable: boolean): Span {
  const quoted = QUOTED.exec(text)?.indices?.slice(1).find(Boolean);
  if (quoted) return { start: quoted[0], end: quoted[1] };
  const start = /^[`"']/.test(text) ? 1 : 0;
  const rest = (isInTable ? text.replace(/\|[^]*/, '') : text).slice(start);
  const word = rest.slice(0, rest.search(UNQUOTED_VALUE_END));
  // A closing bracket belongs to the sentence, unless the value opened it.
  const trailingPunctuation = /[([{]/.test(word) ? /(?:[.,;:']|\*\*){1,4}$/ : /(?:[.,;:')\]}]|\*\*){1,4}$/;
  return { start, end: start + word.replace(trailingPunctuation, '').length };
}

/** Whether the value looks like a secret rather than words, code, a path, a version or an algorithm. */
export function looksRandom(value: string): boolean {
  const parts = value.split(/[_-]/);
  const isPhrase = parts.length > 2 && parts.every((part) => /^([a-z]+\d?|\d+)$/i.test(part));
  if (isPhrase || /[^!-~]/.test(value) || !/[a-z]/i.test(value)) return false;
  if (NON_SECRETS.some((pattern) => pattern.test(value))) return false;
  const segments = value.match(/[A-Z]?[a-z]+|[A-Z]+|[^A-Za-z]/g) ?? [];
  return /\d|\w[!@#$%^&]\w/.test(value) || segments.length * 2 >= value.length;
}
