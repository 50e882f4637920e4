import { checkSize, LIMITS } from "./limits.ts";

const PATIENCE_MS = 3000;

/**
 * The JSON object on a hook's stdin. Its fields are checked by hand, since valibot alone would put the hooks over
 * their time. It gives up on a terminal or a pipe that stays open; the read is still pending then, so the caller
 * must end with `process.exit`.
 */
export async function readHookInput(): Promise<Record<string, unknown>> {
  const bytes = await Promise.race([readUpToLimit(), Bun.sleep(PATIENCE_MS)]);
  if (!bytes) throw new Error(`No whole payload came within ${PATIENCE_MS / 1000} s.`);
  return fieldsOf(JSON.parse(new TextDecoder().decode(bytes)));
}

/** By chunks, because `Bun.stdin.bytes()` would start a thread. */
async function readUpToLimit(): Promise<Uint8Array> {
  const reader = Bun.stdin.stream().getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    checkSize(size, LIMITS.hookPayload, "The payload");
    chunks.push(next.value);
  }
  return Bun.concatArrayBuffers(chunks, size, true);
}

/** None for anything but an object. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && !Array.isArray(value) ? { ...value } : {};
}

export function textField(fields: Record<string, unknown>, key: string): string | undefined {
  const value = fields[key];
  return typeof value === "string" ? value : undefined;
}
