// Plan format 1. A step can select text and word its entry, but cannot retype or delete text.
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { UserError } from '../../errors';
import { parseJson } from '../../json';
import { MEMORY_TYPES } from '../../markdown/frontmatter';

export const PLAN_VERSION = 1;

const ONE_LINE = v.regex(/^(?!.*<!--)[^\r\n]*$/, 'Expected one line, without an HTML comment');
export const TITLE_SCHEMA = v.pipe(v.string(), v.maxLength(120), ONE_LINE, v.minLength(1));
export const HOOK_SCHEMA = v.pipe(v.string(), v.maxLength(900), ONE_LINE);

const wording = { title: TITLE_SCHEMA, hook: HOOK_SCHEMA };
const block = v.pipe(v.number(), v.integer());
const blocks = v.pipe(v.string(), v.regex(/^\d+(-\d+)?(, *\d+(-\d+)?)*$/, 'Expected block numbers such as "12-40,52"'));
const topic = v.string();
const type = v.picklist(MEMORY_TYPES);
const reason = v.optional(v.string());

export const PLAN_STEP_SCHEMA = v.variant('op', [
  v.strictObject({
    op: v.literal('move'),
    blocks,
    ...wording,
    type: v.optional(type),
    into: v.optional(topic),
    reason,
  }),
  v.strictObject({ op: v.literal('group'), blocks, ...wording, reason }),
  v.strictObject({ op: v.literal('reword'), block, title: v.optional(TITLE_SCHEMA), hook: HOOK_SCHEMA, reason }),
  v.strictObject({ op: v.literal('pin'), block, reason }),
  v.strictObject({ op: v.literal('reorder'), blocks, before: block, reason }),
  v.strictObject({ op: v.literal('list'), topic, ...wording, reason }),
  v.strictObject({ op: v.literal('merge'), topics: v.pipe(v.array(topic), v.minLength(1)), into: topic, reason }),
  v.strictObject({ op: v.literal('split'), topic, reason }),
  v.strictObject({ op: v.literal('type'), topic, type, reason }),
  v.strictObject({ op: v.literal('archive'), topic, reason }),
]);

const PLAN_SCHEMA = v.strictObject({
  version: v.literal(PLAN_VERSION),
  state: v.string(),
  steps: v.array(PLAN_STEP_SCHEMA),
});

export type PlanStep = v.InferOutput<typeof PLAN_STEP_SCHEMA>;
export type Plan = v.InferOutput<typeof PLAN_SCHEMA>;

export function parsePlan(text: string): Plan {
  const value = parseJson(text);
  if (value === undefined) throw new UserError('invalid-plan', t('The plan is not valid JSON. Nothing was changed.'));
  const { success, output, issues } = v.safeParse(PLAN_SCHEMA, value);
  if (success) return output;
  const details = issues.slice(0, 10).map((issue) => `${v.getDotPath(issue) ?? ''}: ${issue.message.slice(0, 200)}`);
  throw new UserError('invalid-plan', [t('The plan is not valid. Nothing was changed.'), ...details].join('\n'));
}

/** Describes the steps to Claude, in the Tidy prompt and in the guard's skill. */
export const OPERATIONS_GUIDE = `Blocks are named by their numbers: "12-40,52" means every block from [12] to [40], and [52]. Each step may have a short "reason".

- {"op":"move","blocks":"12-40","title":"…","hook":"…","type":"user|feedback|project|reference"} moves those blocks of the index, verbatim and with copies of their headings, to a new topic file, and leaves the one line "- [title](file) — hook". With "into":"existing.md" they are appended to that topic instead. The blocks need not be adjacent.
- {"op":"group","blocks":"50-80","title":"…","hook":"…"} moves entries to a sub-index, and leaves one line for all of them.
- {"op":"reword","block":7,"hook":"…"} gives an entry a new hook, and with "title" a new title. Its old words are kept in its topic.
- {"op":"pin","block":7} marks an entry, bullet, paragraph or heading as one that must never leave the index.
- {"op":"reorder","blocks":"90-92","before":5} moves entries within the index.
- {"op":"list","topic":"a.md","title":"…","hook":"…"} gives an orphan topic an entry.
- {"op":"merge","topics":["b.md"],"into":"a.md"} appends topics to another, verbatim.
- {"op":"split","topic":"a.md"} makes a topic of each of its sections.
- {"op":"type","topic":"a.md","type":"feedback"} changes its type.
- {"op":"archive","topic":"a.md"} retires a topic and its entry. Use it only for what is finished and will not be needed again.

A block can be in one move or group only, and a pinned block in none. A title has at most 120 characters and a hook 900, each on one line.`;

export const TIDYING_ADVICE = `Claude sees only the index at the start of a session, and opens at most one or two files when a line tells it to. So:

- Standing rules, prohibitions and the user's preferences stay in the index, where they are obeyed without being looked up. Leave their blocks out of a move, even in the middle of a section that otherwise moves. If a rule is buried in a long block that must move, state it in the hook, with its condition. Current work and the newest entries stay too.
- Finished logs go first, then bulky reference, then old entries. Move no more than is needed.
- Group by subject, so that someone with a question would pick the right file at once, and no two lines compete for one question. Long logs are best divided by what they are about.
- A hook says when to open the file, and names what is inside with the words that a request would use: features, files, tools, ids. Cover every subject in the file; a file on many subjects needs a long hook. Say nothing that the text does not say. Write in the memory's own language.`;
