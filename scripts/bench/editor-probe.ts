// Replaces the extension's entry point in VS Code: loads the built extension, drives it, and writes metrics.json.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Explorer } from '../../src/editor/explorer';
import type { Row } from '../../src/editor/tree/rows';
import { getMedian, getPercentile, measureDuration } from './statistics';

const runCommand = (name: string) => vscode.commands.executeCommand(`memoryExplorer.${name}`);

export function activate(context: vscode.ExtensionContext) {
  const writeMetrics = (metrics: unknown) =>
    writeFileSync(join(context.extensionPath, 'metrics.json'), JSON.stringify(metrics));
  // Wait for the built-in extensions, which share this extension host, to finish activating.
  void sleep(8000)
    .then(() => collectMetrics(context))
    .then(writeMetrics, (error: Error) => writeMetrics({ error: error.stack }));
}

async function collectMetrics(context: vscode.ExtensionContext) {
  let explorer!: Explorer;
  const metrics: Record<string, number> = {};
  const recordPhase = async (name: string, action: () => Promise<unknown>) => {
    const eventLoopDelay = monitorEventLoopDelay({ resolution: 1 });
    eventLoopDelay.enable();
    await sleep(10);
    metrics[name] = await measureDuration(action);
    await sleep(1500);
    eventLoopDelay.disable();
    metrics[`${name}, max event loop delay`] = eventLoopDelay.max / 1e6;
  };

  await recordPhase('First full read', async () => {
    const startTime = performance.now();
    explorer = await require(join(context.extensionPath, 'dist/extension.js')).activate(context);
    metrics['Activation, all features'] = performance.now() - startTime;
    const { text } = explorer.meter.item;
    if (!/\d/.test(text)) throw new Error(`The meter's text has no number: "${text}".`);

    await waitUntil(() => explorer.store.active!.isComplete);
  });
  const { store, meter, tree, preview } = explorer;
  const directory = store.active!;
  await runCommand('memory.focus');
  const editor = await vscode.window.showTextDocument(directory.getUri('MEMORY.md'));
  await sleep(4000);

  const cpuUsageBefore = process.cpuUsage();
  await sleep(10_000);
  const { user, system } = process.cpuUsage(cpuUsageBefore);
  metrics['Idle CPU of the whole host, %'] = (user + system) / 100_000;

  const hasRow = (path: string, rows: Row[] = tree.getChildren()): boolean =>
    rows.some(({ note, children }) => note?.path === path || (children && hasRow(path, children)));
  const writeLatencies = await collectSamples(9, async (iteration) => {
    await sleep(700);
    const previousText = meter.item.text;
    writeFileSync(join(directory.path, `new_${iteration}.md`), '---\ntype: user\n---\nText\n');
    appendFileSync(join(directory.path, 'MEMORY.md'), `\n- [New](new_${iteration}.md) — ${'a hook '.repeat(20)}`);
    return measureDuration(() => waitUntil(() => meter.item.text !== previousText && hasRow(`new_${iteration}.md`)));
  });
  metrics['A write by Claude to tree and meter'] = getMedian(writeLatencies);
  await sleep(2000);

  const keystrokeLatencies = await collectSamples(60, async (iteration) => {
    await editor.edit((edit) => edit.insert(editor.document.lineAt(3).range.end, 'typing '[iteration % 7]));
    // Calls the debounced handler directly: it updates findings, diagnostics, decorations, the meter and the tree.
    const durationMs = await measureDuration(() => store.fireChangeEvent());
    await sleep(150);
    return durationMs;
  });
  metrics['Keystroke, p95'] = getPercentile(keystrokeLatencies, 0.95);
  await vscode.commands.executeCommand('workbench.action.files.revert');
  await sleep(2000);

  const cutoffLine = directory.memory.budget.cutoff!.line;
  const measureCodeActions = (uri: vscode.Uri, line: number) =>
    measureDuration(() =>
      vscode.commands.executeCommand('vscode.executeCodeActionProvider', uri, new vscode.Range(line, 4, line, 4)),
    );
  metrics['Light bulb at the cutoff, through the browser'] = getMedian(
    await collectSamples(15, (iteration) => measureCodeActions(editor.document.uri, cutoffLine + (iteration % 3))),
  );

  await recordPhase('Make It Fit to its plan', async () => {
    void runCommand('makeItFit');
    await waitUntil(() => preview.getChildren().length > 0);
  });
  await runCommand('cancelPlan');
  await recordPhase('Review', async () => runCommand('review'));
  return metrics;
}

async function waitUntil(predicate: () => boolean) {
  while (!predicate()) await sleep(2);
}

async function collectSamples(count: number, measure: (iteration: number) => Promise<number>) {
  const samples: number[] = [];
  for (let iteration = 0; iteration < count; iteration++) samples.push(await measure(iteration));
  return samples;
}
