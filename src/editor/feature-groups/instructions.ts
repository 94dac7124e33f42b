export { registerInstructions } from '../features/instructions';
export { registerPromote } from '../features/promote';
export { registerSettings } from '../features/settings';
export { registerTidy } from '../features/tidy';
