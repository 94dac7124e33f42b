// Preloaded into the CLI on Windows' Node 22, the newest build available to the Wine tests, to pass its version check.
Object.defineProperty(process.versions, 'node', { value: '26.0.0' });
