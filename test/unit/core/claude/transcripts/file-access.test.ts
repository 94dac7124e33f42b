import { expect, test } from 'vitest';
import { extractFileAccesses, parseMessage } from '../../../../../src/core/claude/transcripts/file-access';
import { createToolCallLine, createReadLine } from '../../../../support/transcript';

test.for([
  ['cat ~/m/a.md "$HOME/m/b c.md" | head -5', ['a.md', 'b c.md']],
  ['cd /h/m && sed -n 1,9p a.md 2>/dev/null; tail ../other.md', ['a.md']],
  ['cat > /h/m/a.md', []],
  ['sed -i s/a/b/ /h/m/a.md; ls /h/m/a.md; rm /h/m/a.md; cat /h/m2/a.md', []],
] as const)('finds that the command %s reads %j', ([command, paths]) => {
  const message = parseMessage(createToolCallLine('Bash', { command }))!;
  expect(
    extractFileAccesses(message, { directories: ['/h/m'], home: '/h', platform: 'linux' }).map(({ path }) => path),
  ).toEqual(paths);
});

test('matches a Windows path with either separator and drive letter case', () => {
  const message = parseMessage(createReadLine('c:/Users/me/m/sub\\a.md'))!;
  const [access] = extractFileAccesses(message, {
    directories: ['C:\\Users\\me\\m'],
    home: 'C:\\Users\\me',
    platform: 'win32',
  });
  expect(access?.path).toBe('sub/a.md');
});

test.for([
  ['PowerShell', 'Get-Content -Raw "$env:USERPROFILE\\m\\a.md" | Select-Object -First 5', ['a.md']],
  ['PowerShell', "Set-Location -Path C:\\Users\\me\\m; gc a.md; Select-String x 'b c.md'", ['a.md', 'b c.md']],
  ['PowerShell', 'Remove-Item ~\\m\\a.md; Set-Content ~\\m\\a.md x', []],
  ['Bash', 'cat /c/Users/me/m/a.md; cd /c/Users/me/m && head b.md', ['a.md', 'b.md']],
] as const)('finds on Windows that %s’s %s reads %j', ([tool, command, paths]) => {
  const memoryPaths = { directories: ['C:\\Users\\me\\m'], home: 'C:\\Users\\me', platform: 'win32' } as const;
  expect(
    extractFileAccesses(parseMessage(createToolCallLine(tool, { command }))!, memoryPaths).map(({ path }) => path),
  ).toEqual(paths);
});
