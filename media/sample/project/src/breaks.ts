/** The shortest break, in minutes, that a day's work requires. */
export function requiredBreak(workedMinutes: number): number {
  if (workedMinutes > 8 * 60) return 60;
  return workedMinutes > 6 * 60 ? 45 : 0;
}
