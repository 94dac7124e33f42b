import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, it } from 'mocha';
import * as vscode from 'vscode';

describe('the VS Code under test', () => {
  it("uses a scratch home directory, so that no test can access the developer's memory", () => {
    assert.equal(homedir(), join(dirname(process.env.MEMORY_EXPLORER_TEST_PROOF!), 'home'));
    assert.equal(process.env.CLAUDE_CONFIG_DIR, join(homedir(), '.claude'));
  });

  it('has auto save disabled', () => {
    assert.equal(vscode.workspace.getConfiguration('files').get('autoSave'), 'off');
  });
});
