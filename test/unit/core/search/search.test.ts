import { describe, expect, it } from 'vitest';
import { Note } from '../../../../src/core/model/note';
import { buildExcerpt } from '../../../../src/core/search/search';
import { searchNotes } from '../../../../src/core/search/search';

const createTopic = (description: string, body: string) =>
  `---\ndescription: ${description}\nmetadata:\n  node_type: memory\n---\n\n${body}\n`;

describe('searchNotes', () => {
  const notes = Object.entries({
    'body.md': createTopic('Releases', 'We deploy on Fridays.\nNever mock the real database.'),
    'description.md': createTopic('How to deploy', 'The database is real.'),
    'deploy.md': createTopic('Runbook', 'Steps (a+b).'),
    'ja.md': createTopic('本番環境', 'デプロイの手順は曜日で変わる。ＡＰＩキーは別。'),
  }).map(([path, text]) => ({ note: Note.fromSource(path, text) }));

  it.each([
    ['DEPLOY', ['deploy.md', 'description.md', 'body.md']],
    ['depl frid', ['body.md']],
    ['real database', ['body.md', 'description.md']],
    ['"real database"', ['body.md']],
    ['"real data', ['body.md']],
    ['mocking', ['body.md']],
    ['(a+b', ['deploy.md']],
    ['曜', ['ja.md']],
    ['本番　手順', ['ja.md']],
    ['デプロイ手順', ['ja.md']],
    ['ﾃﾞﾌﾟﾛｲ', ['ja.md']],
    ['デプロイ'.normalize('NFD'), ['ja.md']],
    ['apiキー', ['ja.md']],
    ['「デプロイ手順」', []],
    ['node_type', []],
    ['deploy nowhere', []],
  ])('matches %s with %j', (query, paths) => {
    expect(searchNotes(notes, query).hits.map(({ note }) => note.path)).toEqual(paths);
  });
});

describe('buildExcerpt', () => {
  it('returns the same excerpt for a file with a BOM and CRLF', () => {
    const text = createTopic('Releases', `First.\n- ${'far '.repeat(100)}the Needle is here`);
    const excerpt = buildExcerpt(Note.fromSource('a.md', text), ['needle']);
    expect(excerpt).toMatchObject({ line: 7, text: expect.stringMatching(/^….* the Needle is here$/) });
    expect(buildExcerpt(Note.fromSource('a.md', `\uFEFF${text.replaceAll('\n', '\r\n')}`), ['needle'])).toEqual(
      excerpt,
    );
  });

  it('strips markup unless it contains the match, and truncates at a word boundary', () => {
    const getSnippet = (line: string, term: string) => buildExcerpt(Note.fromSource('MEMORY.md', line), [term]).text;
    const entry = '- [Database](feedback_db.md) — **never** mock it';
    expect(getSnippet(entry, 'mock')).toBe('Database — never mock it');
    expect(getSnippet(entry, 'feedback_db')).toBe(entry.slice(2));
    expect(getSnippet(`${'a word '.repeat(10)}needle`, 'needle')).toMatch(/^a word/);
    expect(getSnippet(`${'something '.repeat(20)}a needle`, 'needle')).toBe('…something something a needle');
  });

  it('masks a secret in the title, the description and the line', () => {
    const secret = 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6';
    const note = Note.fromSource(
      'a.md',
      createTopic(`about ghp_${secret}`, `# Use ghp_${secret}\n\nci uses ghp_${secret}`),
    );
    const serialized = JSON.stringify(
      [['about'], ['ci'], [secret.toLowerCase()]].map((terms) => buildExcerpt(note, terms)),
    );
    expect(serialized).toContain('ci uses ghp_');
    expect(serialized).not.toContain(secret.slice(8, 20));
  });

  it('masks a match at the end of a large file or of a long line', () => {
    const matchingText = 'the needle is ghp_aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6 here';
    const buildAfterFiller = (filler: string) =>
      buildExcerpt(Note.fromSource('a.md', `${filler.repeat(200_000)}${matchingText}`), ['needle']);
    const text = expect.stringMatching(/the needle is ghp_\W+ here$/);
    expect(buildAfterFiller('a line\n')).toMatchObject({ line: 200_000, text });
    expect(buildAfterFiller('a word ')).toMatchObject({ line: 0, text });
  });

  it.each([
    ['We **never** deploy on Fridays.', '"never deploy on Fridays"'],
    ['We never deploy\n  on Fridays.', '"never deploy on Fridays"'],
    ['金曜日は**デプロイ**\n禁止。', '「デプロイ禁止」'],
  ])('returns the first line of a phrase in %j', (body, query) => {
    const { hits, terms } = searchNotes([{ note: Note.fromSource('a.md', createTopic('x', `Intro\n${body}`)) }], query);
    expect(hits.map(({ note }) => buildExcerpt(note, terms).line)).toEqual([7]);
  });

  it('returns the description’s line for a match in the description', () => {
    expect(buildExcerpt(Note.fromSource('deploy.md', createTopic('Runbook', 'Steps (a+b).')), ['runbook']).line).toBe(
      1,
    );
  });
});
