import { cp, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { t } from '@vscode/l10n';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { createStateDirectory, getStateDirectory, getStateRoot } from '../storage/state-directory';

/** Returns the location of the sample's scratch copy, which Claude Code never reads. */
export function getSampleLocation(host: HostEnvironment): MemoryLocation {
  const copyDirectory = join(getStateRoot(host), 'sample');
  return {
    path: join(copyDirectory, 'memory'),
    project: join(copyDirectory, 'project'),
    name: t('Sample'),
    loading: 'project',
    enabled: true,
    reason: t('This is a scratch copy of the sample. Try anything: Claude never reads it.'),
    notices: [],
    dependencyPaths: [],
  };
}

/** Replaces the scratch copy with the content of `sourceDirectory`, and deletes its history. */
export async function resetSample(host: HostEnvironment, sourceDirectory: string): Promise<MemoryLocation> {
  const location = getSampleLocation(host);
  const copyDirectory = dirname(location.path);
  createStateDirectory(dirname(copyDirectory));
  for (const path of [copyDirectory, getStateDirectory(host, location.path)])
    await rm(path, { recursive: true, force: true });
  await cp(sourceDirectory, copyDirectory, { recursive: true });
  return location;
}
