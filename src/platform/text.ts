/** "1 file", "2 files". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: string[], shown = 3): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function firstLine(text: string): string {
  return /[^\r\n]*/.exec(text.trimStart())?.[0].trim() ?? "";
}

/** At most `limit` UTF-16 units, ending in an ellipsis when some were dropped. */
export function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** Makes someone else's text safe to print: no control character but newline and tab reaches the terminal. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** "3m ago", from an ISO 8601 time. */
export function timeAgo(time: string | null): string | null {
  if (!time) return null;
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

/** "820 kB", "66 MB", "1.2 GB". */
export function sized(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.round(bytes / 1e3)} kB`;
}

/** Sets off what a file or a command has said from the remark about it. */
export function quotedBlock(text: string): string {
  return printable(text).trimEnd().replace(/^/gm, "  | ");
}
