// Read-only queries over Claude Code's transcripts: read counts, and the conversation that wrote a memory.
export { readOrigin } from '../storage/claude/transcripts/origin';
export { readUsage, type ScanOptions } from '../storage/claude/transcripts/scan';
