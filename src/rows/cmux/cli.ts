// Calls cmux. Every call that acts on a row must name it: cmux would otherwise take whichever row has focus.
import { join } from "node:path";
import * as v from "valibot";
import { failed, hasCode } from "../../platform/errors.ts";
import { homeDir } from "../../platform/paths.ts";
import { findProgram, lastLine, run } from "../../platform/process.ts";
import { validate } from "../../platform/validate.ts";

const FAILURES = [
  {
    code: "cmux-not-running",
    pattern: /Socket not found|No live cmux socket found/,
    message: "cmux is not running.",
    next: "Start it.",
  },
  {
    code: "cmux-refused",
    pattern: /Access denied|Broken pipe/,
    message: "cmux answers only processes that were started inside it.",
    next: 'Run this in a cmux row, or set "automation": {"socketControlMode": "automation"} in cmux.json.',
  },
  { code: "cmux-no-row", pattern: /not_found/, message: "That cmux row is gone.", next: "Run the command again." },
  {
    code: "cmux-busy",
    pattern: /confirmation_required/,
    message: "A process is running in that cmux row.",
    next: "End it first.",
  },
  { code: "cmux-pinned", pattern: /protected:/, message: "That cmux row is pinned.", next: "Unpin it in cmux." },
] as const;

let deadline = Number.POSITIVE_INFINITY;

/** From now on all calls share this much time, for a caller that will itself be killed soon after. */
export function limitCmuxCalls(totalMs: number): void {
  deadline = Date.now() + totalMs;
}

export function findCmux(): string | null {
  const places = [
    process.env.CMUX_BUNDLED_CLI_PATH,
    "cmux",
    join(homeDir(), ".cmux/bin/cmux"),
    "/Applications/cmux.app/Contents/Resources/bin/cmux",
  ];
  return places.map((place) => place && findProgram(place)).find(Boolean) ?? null;
}

/** Returns what cmux printed. Throws when it fails. */
export async function cmux(args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run([findCmux() ?? "cmux", ...args], {
    // cmux fails when the old name of its socket disagrees with the new one.
    env: { CMUX_QUIET: "1", ...(process.env.CMUX_SOCKET_PATH && { CMUX_SOCKET: undefined }) },
    timeoutMs: Math.max(1, Math.min(30_000, deadline - Date.now())),
  });
  if (code === 0) return stdout.trimEnd();
  const known = FAILURES.find(({ pattern }) => pattern.test(stderr));
  if (known) throw failed(known.code, known.message, known.next);
  throw failed("cmux-failed", `cmux failed: ${lastLine(stderr).replace(/^Error: /, "")}`, "Check it with: wt doctor");
}

export async function cmuxJson<Schema extends v.GenericSchema>(
  schema: Schema,
  args: string[],
): Promise<v.InferOutput<Schema>> {
  return validate(v.pipe(v.string(), v.parseJson(), schema), await cmux(args), "cmux's answer");
}

/** For `catch`: turns one kind of failure into `fallback`, and lets the others pass. */
export function onFailure<Value>(code: (typeof FAILURES)[number]["code"], fallback: Value): (error: unknown) => Value {
  return (error) => {
    if (hasCode(error, code)) return fallback;
    throw error;
  };
}
