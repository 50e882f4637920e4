// Runs a command line on a host, with this process's streams.
import { statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { locate } from "../../platform/repo.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { runOnTerminal, type Streams, streamCommand } from "../../remote/call.ts";
import { namesRepo, type Request } from "../../remote/protocol.ts";
import type { Command } from "../kit/command.ts";
import { isInteractive } from "../kit/prompt.ts";

/** A command on the host failed, and has said why itself. */
export class HostFailure extends Error {
  constructor(readonly exitCode: number) {
    super(`The command on the host exited ${exitCode}.`);
  }
}

export async function forward(wt: Command, host: string, words: string[]): Promise<number> {
  const values = words.map((word) => word.replace(/^--[^=]+=/, ""));
  const repo = repoToRunIn(words);
  // Loading a command's definition takes time, so it is done only when an argument may be a file.
  const argv = values.some(isFile) ? await (await import("./arguments.ts")).withFiles(wt, words, isFile) : words;
  const listsEverything = words[0] === "list" && repo === null && !namesRepo(words);
  const request: Request = { argv: listsEverything ? [...argv, "--all"] : argv, repo };

  const onTerminal = isInteractive() && isTerminal(1) && !words.includes("--json");
  const code = onTerminal ? await runOnTerminal(host, request) : null;
  if (code !== null) return code;
  // ssh would otherwise swallow input that was meant for the loop or script around this command.
  const input = values.includes("-") ? [await Bun.stdin.bytes()] : undefined;
  return streamCommand(host, request, { ...passingStreams(), input });
}

export function passingStreams(): Streams {
  return {
    onOutput: (bytes) => writeFileSync(1, bytes),
    onRemarks: (bytes) => writeFileSync(2, bytes),
    prompts: isInteractive(),
  };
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
