// A prompt that a CLI cannot be given as it is goes by file.
import { dirname } from "node:path";
import { writeAtomic } from "../platform/files.ts";
import type { Launch } from "./runtime.ts";

export type Opening = Pick<Launch, "prompt" | "readable">;

/** Linux refuses an argument over 128 KiB. */
const LARGEST_ARGUMENT = 120_000;

export function fitsInArgument(prompt: string): boolean {
  return Buffer.byteLength(prompt) <= LARGEST_ARGUMENT && !prompt.includes("\0");
}

export function promptThatFits(prompt: string, file: string): Opening {
  return fitsInArgument(prompt) ? { prompt, readable: [] } : promptByFile(prompt, file);
}

/** Writes it to `file`, and gives one that points there. */
export function promptByFile(prompt: string, file: string): Opening {
  writeAtomic(file, prompt);
  return {
    prompt: `Your brief is in the file ${file}. Read all of it first, then carry it out.`,
    readable: [dirname(file)],
  };
}
