// Measures the extension in VS Code, using editor-probe.ts as its entry point.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { stageExtension } from '../package';
import { startEditor } from '../vscode/driver';
import { FIXTURES } from './fixtures';
import { roundMetric } from './statistics';

const PROBE_TIMEOUT_MS = 400_000;

async function main() {
  const extensionPath = stageExtension('bench/extension', { main: 'probe.js' });
  buildSync({
    entryPoints: [join(__dirname, 'editor-probe.ts')],
    outfile: join(extensionPath, 'probe.js'),
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });

  const table: Record<string, Record<string, number>> = {};
  const filter = new RegExp(process.argv[2] ?? '^(200|2,000|20,000) topics|400 KiB');
  for (const fixtureName of Object.keys(FIXTURES).filter((name) => filter.test(name))) {
    const metrics = await measureFixture(fixtureName, extensionPath);
    for (const [name, value] of Object.entries(metrics)) (table[name] ??= {})[fixtureName] = roundMetric(value);
  }
  console.table(table);
}

async function measureFixture(fixtureName: string, extensionPath: string): Promise<Record<string, number>> {
  const metricsPath = join(extensionPath, 'metrics.json');
  rmSync(metricsPath, { force: true });
  const settings = {
    // At this size, VS Code's built-in Markdown extension lags minutes behind the edits.
    ...(fixtureName.startsWith('20,000') && { 'files.associations': { '*.md': 'plaintext' } }),
  };
  const editor = await startEditor({ memory: FIXTURES[fixtureName](), extension: extensionPath, settings });
  try {
    for (const deadline = Date.now() + PROBE_TIMEOUT_MS; !existsSync(metricsPath); await sleep(1000))
      if (Date.now() > deadline) throw new Error(`Timed out after ${PROBE_TIMEOUT_MS} ms waiting for ${metricsPath}.`);
    const { error, ...metrics } = JSON.parse(readFileSync(metricsPath, 'utf8'));
    if (error) throw new Error(`${fixtureName}: ${error}`);
    return metrics;
  } finally {
    await editor.stop();
  }
}

void main();
