import { checkSize, LIMITS } from "./limits.ts";

const PATIENCE_MS = 3000;

/**
 * The JSON object on a hook's stdin. Its fields are checked by hand, since valibot alone would put the hooks over
 * their time. It gives up on a terminal or a pipe that stays open; the read is still pending then, so the caller
 * must end with `process.exit`.
 */
export async function readHookInput(): Promise<Record<string, unknown>> {
  const reading = Bun.stdin.slice(0, LIMITS.hookPayload + 1).bytes();
  const bytes = await Promise.race([reading, Bun.sleep(PATIENCE_MS)]);
  if (!bytes) throw new Error(`No whole payload came within ${PATIENCE_MS / 1000} s.`);
  checkSize(bytes.length, LIMITS.hookPayload, "The payload");
  return fieldsOf(JSON.parse(new TextDecoder().decode(bytes)));
}

/** None for anything but an object. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && !Array.isArray(value) ? { ...value } : {};
}

export function textField(fields: Record<string, unknown>, key: string): string | undefined {
  const value = fields[key];
  return typeof value === "string" ? value : undefined;
}
