// Each test covers a case in which applying a fix as a WorkspaceEdit, followed by a save, would lose text.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, it } from 'mocha';
import * as vscode from 'vscode';
import { waitUntilEqual } from './helpers';
import { findFixAtLine, INDEX, useDirectoryFixture } from './memory-fixture';

const SECTION = '## Ports\n- web is 80\n- db is 5432\n';
const TEXT = `# Memory\n\n${SECTION}\n## Last\nkeep\n`;
const ENTRY = '- [Ports](reference_ports.md) — web is 80; db is 5432\n';
const TOPIC = 'reference_ports.md';

describe('a quick fix', () => {
  const { populateDirectory, writeMemoryFiles, readMemoryFile, openMemoryFile, getUri } = useDirectoryFixture();
  const prepareFix = async (text: string | Buffer = TEXT) => {
    await populateDirectory({ [INDEX]: text });
    const editor = await openMemoryFile();
    return { editor, applyFix: await findFixAtLine(getUri(INDEX), 3, /Ports.*new topic/) };
  };
  const insertText = (editor: vscode.TextEditor, line: number, text: string) =>
    editor.edit((edit) => edit.insert(new vscode.Position(line - 1, 0), text));

  it('writes to disk before it resolves, and leaves the document clean', async () => {
    const { editor, applyFix } = await prepareFix();
    await applyFix();
    assert.equal(readMemoryFile(), TEXT.replace(SECTION, ENTRY));
    assert.ok(readMemoryFile(TOPIC).endsWith(SECTION));
    assert.equal(editor.document.isDirty, false);
    assert.equal(editor.document.getText(), readMemoryFile());
  });

  it('relocates its span if the file changed after the fix was listed', async () => {
    const { applyFix } = await prepareFix();
    writeMemoryFiles({ [INDEX]: `By Claude\n\n${TEXT}` });
    await applyFix();
    assert.equal(readMemoryFile(), `By Claude\n\n${TEXT.replace(SECTION, ENTRY)}`);
  });

  it('writes nothing if the text of its span changed', async () => {
    await prepareFix();
    const applyFix = await findFixAtLine(getUri(INDEX), 4, /new topic/);
    writeMemoryFiles({ [INDEX]: TEXT.replace('80', '81') });
    await applyFix();
    assert.equal(readMemoryFile(), TEXT.replace('80', '81'));
    assert.deepEqual(readdirSync(getUri('.').fsPath), [INDEX]);
  });

  it('keeps the new topic after the editor’s undo command', async () => {
    const { editor, applyFix } = await prepareFix();
    await applyFix();
    await openMemoryFile();
    await vscode.commands.executeCommand('undo');
    await waitUntilEqual(() => editor.document.getText(), TEXT);
    assert.ok(readMemoryFile(TOPIC).endsWith(SECTION));
  });

  it('preserves unsaved edits, a BOM, mixed line endings and trailing whitespace', async () => {
    const fileSettings = vscode.workspace.getConfiguration('files');
    await fileSettings.update('trimTrailingWhitespace', true, true);
    const mixedText = `\uFEFF${TEXT}spaces  \r\nend`;
    const { editor, applyFix } = await prepareFix(mixedText);
    await insertText(editor, 8, 'typed ');
    await applyFix();
    await fileSettings.update('trimTrailingWhitespace', undefined, true);
    assert.equal(readMemoryFile(), mixedText.replace(SECTION, ENTRY).replace('keep', 'typed keep'));
    assert.equal(editor.document.isDirty, false);
  });

  it('overwrites neither unsaved edits nor a concurrent rewrite of the same size', async () => {
    const { editor, applyFix } = await prepareFix();
    await insertText(editor, 8, 'typed ');
    await waitUntilEqual(() => editor.document.isDirty, true);
    writeMemoryFiles({ [INDEX]: TEXT.replace('keep', 'KEEP') });
    await applyFix();
    assert.equal(readMemoryFile(), TEXT.replace('keep', 'KEEP'));
    assert.equal(editor.document.getText(), TEXT.replace('keep', 'typed keep'));
  });

  it('plans on the file and not on a stale background tab, then reloads that tab', async () => {
    await populateDirectory({ [INDEX]: '- [A](a.md) — x\n  - more\n', 'a.md': 'Old\n' });
    const { document } = await openMemoryFile('a.md');
    await openMemoryFile();
    const applyFix = await findFixAtLine(getUri(INDEX), 1, /into a.md/);
    writeMemoryFiles({ 'a.md': 'New\n' });
    await applyFix();
    assert.match(readMemoryFile('a.md'), /^New\n[^]*- more\n$/);
    assert.equal(document.getText(), readMemoryFile('a.md'));
  });

  it('does not write a file that contains invalid UTF-8', async () => {
    const { applyFix } = await prepareFix();
    const bytes = Buffer.concat([Buffer.from(TEXT), Buffer.of(0xff)]);
    writeMemoryFiles({ [INDEX]: bytes });
    await applyFix();
    assert.deepEqual(readFileSync(getUri(INDEX).fsPath), bytes);
  });
});
