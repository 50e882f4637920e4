const FREE_TRIES = 2;
const MINUTE_MS = 60_000;

/** When to try again after so many failures in a row: at the next poll at first, then after 1 to 60 minutes. */
export function nextTryAt(failures: number): string {
  const minutes = failures <= FREE_TRIES ? 0 : Math.min(2 ** (failures - FREE_TRIES - 1), 60);
  return new Date(Date.now() + minutes * MINUTE_MS).toISOString();
}

/** After this many, which take about an hour, a failure is taken to be lasting. */
export const MAX_FAILURES = 9;

export function isDue(notBefore: string | null): boolean {
  return notBefore === null || Date.parse(notBefore) <= Date.now();
}

/** The pauses between looks at something that GitHub usually finishes within seconds. */
export const SHORT_WAITS_MS = [100, 400, 1000, 2000, 3000];
