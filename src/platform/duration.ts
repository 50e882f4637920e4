const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Whole milliseconds from "90s", "10m" or "1h30m", as Go writes durations. Null unless it is a positive one. */
export function parseDuration(text: string): number | null {
  let total = 0;
  let length = 0;
  for (const [part, amount, unit = ""] of text.matchAll(PART)) {
    total += Number(amount) * (UNITS[unit] ?? 0);
    length += part.length;
  }
  const milliseconds = Math.max(1, Math.round(total));
  return length === text.length && total > 0 && Number.isSafeInteger(milliseconds) ? milliseconds : null;
}

/** The inverse of `parseDuration`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds}ms`;
  const parts = [
    [Math.floor(milliseconds / 3_600_000), "h"],
    [Math.floor(milliseconds / 60_000) % 60, "m"],
    [(milliseconds % 60_000) / 1000, "s"],
  ];
  return parts.flatMap(([amount, unit]) => (amount ? [`${amount}${unit}`] : [])).join("");
}
