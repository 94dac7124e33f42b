/** Claude Code's limits on the index. Characters are UTF-16 code units. */
export const LIMIT = { lines: 200, characters: 25_000 } as const;
/** The size to which Claude Code instructs Claude to compact the index. */
export const TARGET = { lines: 140, characters: 17_500 } as const;
/** The size to use if reaching `TARGET` would unload rules. It loads completely and leaves spare capacity. */
export const FALLBACK_TARGET = { lines: 180, characters: 22_500 } as const;
export const NEAR_LIMIT = 0.8;
export const MAX_LOADED_BYTES = 4 * 1024 * 1024;
export const MAX_ENTRY_LENGTH = 200;
export const DAY_MS = 86_400_000;

/** Memory Explorer's own limits. They are far above real usage, and make pathological input fail fast. */
export const INPUT_LIMITS = {
  fileBytes: 8 * 1024 * 1024,
  /** Line endings, list and quote markers, table cells and references per file. Parse time depends on this count. */
  fileMarks: 400_000,
  directoryBytes: 128 * 1024 * 1024,
  directoryEntries: 50_000,
  directoryDepth: 12,
  frontmatterCharacters: 16_384,
  listDepth: 100,
} as const;
