export { registerAllMemory } from '../features/all-memory';
export { registerSearch } from '../features/search';
export { registerTranscripts } from '../features/transcripts';
export { registerTransfer } from '../features/transfer';
