/** Returns the nearest-rank percentile of `samples`. `quantile` is in (0, 1]. */
export function getPercentile(samples: number[], quantile: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * quantile) - 1];
}

export const getMedian = (samples: number[]) => getPercentile(samples, 0.5);

/** Rounds to one decimal place below 10, and to an integer otherwise. */
export const roundMetric = (value: number) => Number(value.toFixed(value < 10 ? 1 : 0));

/** Returns the wall-clock duration of `action` in milliseconds. */
export async function measureDuration(action: () => unknown): Promise<number> {
  const startTime = performance.now();
  await action();
  return performance.now() - startTime;
}
