// Runs a command line on a host, with this process's streams.
import { basename } from "node:path";
import { locate } from "../../git/repo.ts";
import { statSync } from "../../platform/lazy-fs.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { type HostStreams, runOnTerminal, streamCommand } from "../../remote/call.ts";
import { type HostRequest, namesRepo } from "../../remote/protocol.ts";
import type { Command } from "../kit/command.ts";
import { write } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";

/** A command on the host failed, and has said why itself. `output` is what it printed, if that was held back. */
export class HostFailure extends Error {
  constructor(
    readonly exitCode: number,
    readonly output = "",
  ) {
    super(`The command on the host exited ${exitCode}.`);
  }
}

export async function forward(wt: Command, host: string, words: string[]): Promise<number> {
  // Asked of Bun first, so that a script's call starts ssh before it loads node:fs.
  const interactive = (await Bun.file(2).stat()).isCharacterDevice() && isInteractive();
  let made: Promise<HostRequest> | undefined;
  // Once only: a file may be a pipe.
  const request = (): Promise<HostRequest> => (made ??= requestFor(wt, words));
  const onTerminal = interactive && isTerminal(1) && !words.includes("--json");
  const code = onTerminal ? await runOnTerminal(host, await request()) : null;
  if (code !== null) return code;
  // ssh would otherwise swallow input that was meant for the loop or script around this command.
  const input = words.map(withoutFlag).includes("-") ? [await Bun.stdin.bytes()] : undefined;
  return streamCommand(host, request, { ...passingStreams(interactive), input });
}

/** In the host's repository of the same name as the caller's. */
export function runThere(host: string, argv: string[], streams: HostStreams = passingStreams()): Promise<number> {
  return streamCommand(host, { argv, repo: repoToRunIn(argv) }, streams);
}

export function passingStreams(prompts: boolean = isInteractive()): HostStreams {
  return { onOutput: (bytes) => write(1, bytes), onRemarks: (bytes) => write(2, bytes), prompts };
}

async function requestFor(wt: Command, words: string[]): Promise<HostRequest> {
  const repo = repoToRunIn(words);
  // Loading a command's definition takes time, so it is done only when an argument may be a file.
  const hasFile = words.map(withoutFlag).some(isFile);
  const argv = hasFile ? await (await import("./arguments.ts")).withFiles(wt, words, isFile) : words;
  const listsEverything = words[0] === "list" && repo === null && !namesRepo(words);
  return { argv: listsEverything ? [...argv, "--all"] : argv, repo };
}

function withoutFlag(word: string): string {
  return word.replace(/^--[^=]+=/, "");
}

/** The name of the repository that the caller is in, unless the command names its own. */
export function repoToRunIn(words: string[]): string | null {
  const root = namesRepo(words) ? undefined : locate(process.cwd())?.repo.root;
  return root === undefined ? null : basename(root);
}

/** A pipe counts, as in `--prompt-file <(…)`. */
function isFile(path: string): boolean {
  try {
    return !statSync(path).isDirectory();
  } catch {
    return false;
  }
}
