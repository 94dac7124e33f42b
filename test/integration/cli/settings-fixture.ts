export const MEMORY_SETTING = { autoMemoryDirectory: '$ROOT/m' };

/** Makes the fixture's directory the project's memory directory. */
export const LOCAL_SETTINGS = { files: { 'p/.claude/settings.local.json': MEMORY_SETTING } };
