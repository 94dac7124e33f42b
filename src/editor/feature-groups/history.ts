export { registerGuard } from '../features/guard';
export { registerHistory } from '../features/history';
