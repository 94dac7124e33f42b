import { describe, expect, it } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createAgedTopic, createFakeSecret } from '../../support/review';

const EXPIRED_TOPIC = createAgedTopic('project', 'Frozen until 2020-01-01.');
const MESSAGE = 'Its deadline or freeze, 2020-01-01, has passed.';
const TOKEN = createFakeSecret('ghp_', 36);

describe('review', () => {
  it('prints kind, file, line and message as JSON, and exits with 0', async (context) => {
    const { runCli, directory } = createCliFixture(context, { 'sub/a.md': EXPIRED_TOPIC });
    const { stdout, status } = await runCli('review', directory, '--format', 'json');
    expect(JSON.parse(stdout)).toEqual({
      path: directory,
      suggestions: [{ kind: 'expired', file: 'sub/a.md', line: 6, message: MESSAGE }],
    });
    expect(status).toBe(0);
  });

  it('masks secrets and escapes control characters', async (context) => {
    const { runCli, directory } = createCliFixture(context, { 'a.md': `\u001B[2J ${TOKEN}` });
    expect((await runCli('review', directory)).stdout).toContain('\\u001b[2J ghp_••••••••\n');
  });

  it('reviews several directories, with a total', async (context) => {
    const { runCli, runCliJson, directory, resolvePath } = createCliFixture(
      context,
      { 'a.md': EXPIRED_TOPIC },
      { files: { 'n/b.md': EXPIRED_TOPIC } },
    );
    expect((await runCli('review', directory, resolvePath('n'))).stdout).toMatch(/^Total.*suggestions: 2\n$/m);
    expect((await runCliJson('review', directory, resolvePath('n'))).folders).toMatchObject([
      { path: directory, suggestions: [{ file: 'a.md' }] },
      { path: resolvePath('n'), suggestions: [{ file: 'b.md' }] },
    ]);
  });
});

describe('keep', () => {
  it('hides a suggestion by its file, but a secret only by its line', async (context) => {
    const { runCli, runCliJson, directory } = createCliFixture(context, { 'a.md': EXPIRED_TOPIC, 'k.md': TOKEN });
    expect((await runCli('keep', 'a.md', directory)).status).toBe(0);
    expect((await runCli('keep', 'k.md', directory)).status).toBe(2);
    expect((await runCliJson('review', directory)).suggestions).toMatchObject([{ kind: 'secret' }]);
    await runCli('keep', 'k.md:1', directory);
    expect((await runCliJson('review', directory)).suggestions).toEqual([]);
  });

  it('hides the suggestions of all names, or of none if a name has no match', async (context) => {
    const { runCliJson, directory } = createCliFixture(context, { 'a.md': EXPIRED_TOPIC, 'k.md': TOKEN });
    expect((await runCliJson('keep', 'a.md', 'missing.md', directory)).errors).toMatchObject([{ code: 'not-found' }]);
    expect((await runCliJson('keep', 'a.md', 'a.md:6', 'k.md:1', directory)).folders).toMatchObject([
      { path: directory, kept: [{ kind: 'expired', file: 'a.md', line: 6, message: MESSAGE }, { kind: 'secret' }] },
    ]);
  });
});
