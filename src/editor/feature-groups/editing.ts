export { trackBuffers } from '../edit/buffers';
export { registerCutoff } from '../features/cutoff';
export { registerDirectoryCommands } from '../features/directories';
export { registerEntryCommands } from '../features/entries';
export { registerLinks } from '../features/links';
export { registerMakeItFit } from '../features/make-it-fit';
export { registerTopicCommands } from '../features/topics';
export { registerCodeActions } from '../problems/code-actions';
