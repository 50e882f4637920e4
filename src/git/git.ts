import { failed, type WtError } from "../platform/errors.ts";
import { lastLine, type RunOptions, type RunResult, run } from "../platform/process.ts";
import { gitEnvironment } from "./environment.ts";

/** Runs git and returns its output, which as text loses its final newline. Throws when git fails. */
export async function git(cwd: string, args: string[], options: RunOptions = {}): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.code !== 0) throw gitError(args, result);
  return options.encoding ? result.stdout : result.stdout.replace(/\n$/, "");
}

/** Runs git and leaves the exit code to the caller. */
export function tryGit(cwd: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  return run(["git", ...args], { ...options, cwd, env: { ...gitEnvironment(cwd), ...options.env } });
}

/** Fetches what its refspecs name and no more. The empty `--refmap` keeps a mirror from overwriting a local branch too. */
export const FETCH = [
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-auto-gc",
  "--no-recurse-submodules",
  "--refmap=",
];

/** For a call that reaches a remote: bounded, and never asks for a password. */
export function tryGitRemote(cwd: string, args: string[], timeoutMs = 5000): Promise<RunResult> {
  return tryGit(cwd, args, { timeoutMs, env: { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never" } });
}

export function gitError(args: string[], { stderr, stdout }: RunResult): WtError {
  const verb = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
  return failed(
    "git-failed",
    `git ${verb} failed: ${gitReason(stderr || stdout)}`,
    "Fix that, then run the command again.",
  );
}

/** The line of git's output that says why it failed. */
export function gitReason(output: string): string {
  const found = /^(?:fatal|error): (.*)$/m.exec(output);
  if (!found?.[1]) return lastLine(output);
  // Git only sums up what ssh has said just before.
  return (found[1].startsWith("Could not read from remote") && lastLine(output.slice(0, found.index))) || found[1];
}

/** Splits the output of a `-z` command. */
export function splitNul(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** The commit that a name stands for, or null. */
export async function resolveCommit(cwd: string, name: string): Promise<string | null> {
  const { code, stdout } = await tryGit(cwd, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${name}^{commit}`,
  ]);
  return code === 0 ? stdout.trim() : null;
}

export async function isAncestor(cwd: string, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await tryGit(cwd, ["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
}

const READING_LASTS_MS = 1000;
let readings: Map<string, { at: number; text: Promise<string> }> | undefined;

/** For a command that asks for git's settings often and changes none that it needs: one reading serves for a second. */
export function reuseGitConfig(): void {
  readings ??= new Map();
}

/** Every setting that applies in `cwd`, by git's canonical key. The last value wins. */
export async function readGitConfig(cwd: string): Promise<Map<string, string>> {
  return new Map(await readGitConfigEntries(cwd));
}

/** The same in git's order, with every value of a key that is given more than once. */
export async function readGitConfigEntries(cwd: string, options?: RunOptions): Promise<[string, string][]> {
  const recent = options ? undefined : readings?.get(cwd);
  const isFresh = recent && performance.now() - recent.at < READING_LASTS_MS;
  const reading = isFresh ? recent : { at: performance.now(), text: git(cwd, ["config", "--list", "-z"], options) };
  if (!options) readings?.set(cwd, reading);
  return splitNul(await reading.text).map((entry) => {
    const split = entry.indexOf("\n");
    return split < 0 ? [entry, "true"] : [entry.slice(0, split), entry.slice(split + 1)];
  });
}

let version: Promise<string> | undefined;

export function gitVersion(): Promise<string> {
  version ??= git("/", ["version"]).then((text) => /\d+\.\d+(\.\d+)?/.exec(text)?.[0] ?? "0.0");
  return version;
}

export async function isGitAtLeast(wanted: string): Promise<boolean> {
  return (await gitVersion()).localeCompare(wanted, "en", { numeric: true }) >= 0;
}

/** The newest commit that both contain; null when they share no history. */
export async function mergeBase(cwd: string, a: string, b: string): Promise<string | null> {
  const { code, stdout } = await tryGit(cwd, ["merge-base", a, b]);
  return code === 0 ? stdout.trim() : null;
}

/** A commit on the user's behalf. `git commit-tree` follows their identity, but signs only when told to. */
export async function commitTree(
  cwd: string,
  { tree, parents, message }: { tree: string; parents: string[]; message: string },
  { env }: RunOptions = {},
): Promise<string> {
  const signs = await git(cwd, ["config", "--type=bool", "--default=false", "commit.gpgSign"], { env });
  const flags = [...(signs === "true" ? ["--gpg-sign"] : []), ...parents.flatMap((parent) => ["-p", parent])];
  return git(cwd, ["commit-tree", ...flags, tree], { env, input: `${message.trim()}\n` });
}
