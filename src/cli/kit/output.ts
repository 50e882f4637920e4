// Answers go to stdout, remarks to stderr.
import { createConsola } from "consola/core";
import { systemCode } from "../../platform/errors.ts";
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

/** Remarks for people: `log.info`, `log.warn`, `log.error`. */
export const log = createConsola({
  throttle: 0,
  reporters: [
    {
      log({ type, args }) {
        const [style, prefix] = PREFIXES[type] ?? ["dim", ""];
        write(2, `${paint(style, prefix, 2)}${printable(args.join(" "))}\n`);
      },
    },
  ],
});

/** Writes bytes as they are. Any process that shares a pipe can make it non-blocking, so a full one is waited for. */
export function write(descriptor: 1 | 2, content: string | Uint8Array): void {
  for (let rest = typeof content === "string" ? Buffer.from(content) : content; rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if (systemCode(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}

export function print(text: string): void {
  console.log("%s", text);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Prints `value` as JSON, or else what `render` makes of it for people. An empty rendering prints nothing. */
export function answer<Value>(json: boolean, value: Value, render: (value: Value) => string): void {
  const text = json ? JSON.stringify(value, null, 2) : render(value);
  if (text) print(text);
}
