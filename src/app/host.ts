export { getHostEnvironment, type HostEnvironment } from '../storage/host';
export { getNotLoadedReason, type MemoryLocation } from '../storage/location';
export { runInSlices } from '../storage/time-slicing';
export { abbreviateHome } from '../storage/abbreviate-home';
export { getRelativePath, resolveRealPath } from '../storage/paths';
