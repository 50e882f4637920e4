// What a job's agent printed, kept as it came and shown readably.
import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { stateDir } from "../../platform/paths.ts";
import { printable } from "../../platform/text.ts";
import type { TurnEvent } from "../../runtimes/runtime.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";
import type { Job } from "../queue/job.ts";

/** For all of a job's turns together. Past it, only the end of each turn is added. */
const KEPT_BYTES = 8 * 1024 * 1024;
const KEPT_END_BYTES = 65_536;

export function outputPath({ number }: Pick<Job, "number">): string {
  return join(stateDir(), "jobs", `${number}.log`);
}

/** Appends one turn's output to a file. */
export class OutputFile implements Disposable {
  readonly #descriptor: number;
  #room: number;
  #overflow = 0;
  #end: Buffer = Buffer.alloc(0);
  #endsLine = true;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#descriptor = openSync(path, "a", 0o600);
    this.#room = Math.max(0, KEPT_BYTES - fstatSync(this.#descriptor).size);
  }

  add(chunk: Buffer): void {
    const rest = chunk.subarray(this.#room);
    if (this.#room > 0) appendFileSync(this.#descriptor, chunk.subarray(0, this.#room));
    this.#room = Math.max(0, this.#room - chunk.length);
    this.#overflow += rest.length;
    if (rest.length > 0) this.#end = Buffer.concat([this.#end, rest]).subarray(-KEPT_END_BYTES);
    this.#endsLine = chunk.at(-1) === 0x0a;
  }

  [Symbol.dispose](): void {
    try {
      const dropped = this.#overflow - this.#end.length;
      if (dropped > 0) appendFileSync(this.#descriptor, `\n[${dropped} bytes left out]\n`);
      if (this.#overflow > 0) appendFileSync(this.#descriptor, this.#end);
      if (!this.#endsLine) appendFileSync(this.#descriptor, "\n");
    } finally {
      closeSync(this.#descriptor);
    }
  }
}

/** The whole lines after `offset`, as a person would want them. Pass the new offset next time. `unfinished` is the line that has no end yet. */
export async function readProgress(
  job: Job,
  offset = 0,
): Promise<{ text: string; offset: number; unfinished: string }> {
  const file = Bun.file(outputPath(job));
  if (job.runtime === null || file.size <= offset) return { text: "", offset, unfinished: "" };
  const bytes = Buffer.from(await file.slice(offset, file.size).arrayBuffer());
  const length = bytes.lastIndexOf(0x0a) + 1;
  const raw = bytes.toString("utf8", 0, length);
  const { readLine } = headlessOf(job.runtime);
  const text = readLine
    ? raw.replace(/.*\n/g, (line) => (line.startsWith("{") ? readLine(line).map(describe).join("") : line))
    : raw;
  const rest = bytes.toString("utf8", length);
  const shown = (part: string): string => printable(Bun.stripANSI(part));
  return {
    text: shown(text),
    offset: offset + length,
    unfinished: readLine && rest.startsWith("{") ? "" : shown(rest),
  };
}

function describe(event: TurnEvent): string {
  if (event.type === "text") return `${event.text}\n`;
  if (event.type === "fragment") return event.text;
  if (event.type === "tool") return `> ${event.text}\n`;
  return event.type === "denied" ? `denied: ${event.text}\n` : "";
}
