// Answers go to stdout, remarks to stderr.
import { createConsola } from "consola/core";
import { failed, messageOf, systemCode, type WtError } from "../../platform/errors.ts";
import { writeSync } from "../../platform/lazy-fs.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { printable } from "../../platform/text.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, cyan: 36 } as const;
export type Style = keyof typeof STYLES;

/** Colours text when it is bound for a terminal and `NO_COLOR` is unset. */
export function paint(style: Style, text: string, descriptor: 1 | 2 = 1): string {
  const coloured = text !== "" && !process.env.NO_COLOR && process.env.TERM !== "dumb" && isTerminal(descriptor);
  return coloured ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

const PREFIXES: Record<string, [Style, string]> = { warn: ["yellow", "warning: "], error: ["red", "error: "] };

let reword = (remark: string): string => remark;

/** From now on every remark and error passes through this, and then through those that were given before. */
export function rewordRemarks(first: (remark: string) => string): void {
  const then = reword;
  reword = (remark) => then(first(remark));
}

/** Remarks for people: `log.info`, `log.warn`, `log.error`. */
export const log = createConsola({
  throttle: 0,
  reporters: [
    {
      log({ type, args }) {
        const [style, prefix] = PREFIXES[type] ?? ["dim", ""];
        write(2, `${paint(style, prefix, 2)}${printable(reword(args.join(" ")))}\n`);
      },
    },
  ],
});

let lostOutput: WtError | null = null;
let isDocumentOwed = false;

/** Says whether `--json` was given. Whatever is written to stdout from then on is the document. */
export function oweDocument(owed: boolean): void {
  isDocumentOwed = owed;
}

/** Gives a program that asked for `--json`, and has had nothing, the failure as its document. */
export function printFailure({ message, details: { code, next } }: WtError): void {
  if (isDocumentOwed) printJson({ error: { code, message: reword(message), next: reword(next) } });
}

/** The first failure to write an answer, even one that a caller has caught. */
export function outputFailure(): WtError | null {
  return lostOutput;
}

/**
 * Writes bytes as they are. Any process that shares a pipe can make it non-blocking, so a full one is waited for.
 * An answer that cannot be written is an error; a remark that cannot is dropped, as there is nowhere left to say so.
 */
export function write(descriptor: 1 | 2, content: string | Uint8Array): void {
  if (descriptor === 1 && content.length > 0) isDocumentOwed = false;
  for (let rest = typeof content === "string" ? Buffer.from(content) : content; rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if (systemCode(error) === "EAGAIN") Bun.sleepSync(1);
      else if (descriptor === 2) return;
      else if (systemCode(error) === "EPIPE") throw error;
      else {
        const next = "Whatever the command changed stays changed. Send its output somewhere else.";
        lostOutput ??= failed("no-output", `The output could not be written: ${messageOf(error)}`, next, error);
        throw lostOutput;
      }
    }
  }
}

/** A reader that has had enough, as in `wt land --all | head -1`, does not stop the work or change the exit code. */
export function print(text: string): void {
  try {
    write(1, `${text}\n`);
  } catch (error) {
    if (systemCode(error) !== "EPIPE") throw error;
  }
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Prints `value` as JSON, or else what `render` makes of it for people. An empty rendering prints nothing. */
export function answer<Value>(json: boolean, value: Value, render: (value: Value) => string): void {
  const text = json ? JSON.stringify(value, null, 2) : render(value);
  if (text) print(text);
}
