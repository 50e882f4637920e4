import { reservedPorts } from "../model/tasks.ts";

const BLOCK = 10;
/** Below the range that Linux and macOS hand out to outgoing connections. */
const [FIRST, LAST] = [20_000, 32_000];

/** The first port of a block that no task has and nothing listens on. Save it in the same transaction. */
export function freePortBlock(preferred: number | null = null): number | null {
  const reserved = reservedPorts();
  if (preferred !== null && !reserved.has(preferred)) return preferred;
  for (let first = FIRST; first < LAST; first += BLOCK) {
    if (!reserved.has(first) && Array.from({ length: BLOCK }, (_, offset) => first + offset).every(isFree))
      return first;
  }
  return null;
}

/** "20000-20009" */
export function portRange(first: number): string {
  return `${first}-${first + BLOCK - 1}`;
}

function isFree(port: number): boolean {
  try {
    Bun.listen({ hostname: "127.0.0.1", port, exclusive: true, socket: { data() {} } }).stop(true);
    return true;
  } catch {
    return false;
  }
}
