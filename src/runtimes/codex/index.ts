import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { homeDir } from "../../platform/paths.ts";
import { addDirs, promptArgument, withModel } from "../common/arguments.ts";
import { linesFromLast, readJsonLines, readLastLine } from "../common/lines.ts";
import { type Launch, POLICIES, type Policy, type Runtime } from "../runtime.ts";
import { complaintsIn, diagnoseCodex, readCodexLine } from "./stream.ts";

export function codexHome(): string {
  return process.env.CODEX_HOME || join(homeDir(), ".codex");
}

const SANDBOXES: Record<Policy, string> = {
  "read-only": "--sandbox=read-only",
  "workspace-write": "--sandbox=workspace-write",
  "danger-full-access": "--dangerously-bypass-approvals-and-sandbox",
  auto: "--approve-for-me",
};

const NamedThread = v.object({ id: v.string(), thread_name: v.string() });
const Tokens = v.object({ input_tokens: v.number(), output_tokens: v.number() });
const TokenCount = v.object({ payload: v.object({ info: v.object({ total_token_usage: Tokens }) }) });

export const codex: Runtime = {
  name: "codex",
  start: (launch) => ({ session: null, args: [...terminalArguments(launch), ...promptArgument(launch.prompt)] }),
  resume: (session, launch) => ["resume", ...terminalArguments(launch), "--", session],
  findSession(cwd, since, known) {
    const rollouts = listRollouts();
    if (known && rollouts.some((path) => path.endsWith(`${known}.jsonl`))) return known;
    const recent = rollouts.filter((path) => Bun.file(path).lastModified >= since.getTime());
    return idOf(recent.find((path) => beganAtTerminal(path, cwd, since)));
  },

  policies: POLICIES,
  login: "codex login",
  command({ prompt, cwd, policy, model, session, fork }) {
    // A resumed session keeps its old folder and sandbox, and forgets its model, unless they are given again.
    const flags = [`--cd=${cwd}`, SANDBOXES[policy], ...withModel({ args: [], model })];
    const resume = session === null ? [] : [fork ? "fork" : "resume", session];
    return { argv: ["codex", "exec", "--json", "--skip-git-repo-check", ...flags, ...resume, "-"], input: prompt };
  },
  usedBefore(session) {
    return readLastLine(TokenCount, rolloutOf(session), '"total_token_usage":')?.payload.info.total_token_usage ?? {};
  },
  // Codex prints nothing of a command that its sandbox stops at once.
  deniedLast: (session) => linesFromLast(rolloutOf(session), '"type":"task_started"').flatMap(complaintsIn),
  readLine: readCodexLine,
  diagnose: diagnoseCodex,
  // Given a name that it does not know, Codex would silently begin a new session.
  resolveSession(reference, cwd) {
    const rollouts = listRollouts();
    if (reference === "last") return idOf(rollouts.findLast((path) => beganIn(headOf(path), cwd)));
    if (rollouts.some((path) => idOf(path) === reference)) return reference;
    const threads = readJsonLines(NamedThread, join(codexHome(), "session_index.jsonl"));
    return threads.findLast(({ thread_name }) => thread_name === reference)?.id ?? null;
  },
};

/** Oldest first. */
function listRollouts(): string[] {
  const folder = join(codexHome(), "sessions");
  if (!existsSync(folder)) return [];
  return [...new Bun.Glob("*/*/*/rollout-*.jsonl").scanSync({ cwd: folder, absolute: true })].sort();
}

function rolloutOf(session: string): string | undefined {
  return listRollouts().find((path) => idOf(path) === session);
}

function idOf(rollout: string | undefined): string | null {
  return rollout?.slice(-42, -6) ?? null;
}

/** Codex's shared server would give every row the first row's environment, hence `--no-daemon`. */
function terminalArguments(launch: Launch): string[] {
  return ["--no-daemon", ...withModel(launch), ...addDirs(launch.writable)];
}

function beganAtTerminal(rollout: string, cwd: string, since: Date): boolean {
  const head = headOf(rollout);
  const began = /"timestamp":"([^"]+)"/.exec(head)?.[1] ?? "";
  return beganIn(head, cwd) && head.includes('"source":"cli"') && new Date(began) >= since;
}

function beganIn(head: string, cwd: string): boolean {
  return head.includes(`"cwd":${JSON.stringify(cwd)}`);
}

/** A rollout's first line describes the session; the fields that matter come before its long instructions. */
function headOf(rollout: string): string {
  const buffer = Buffer.alloc(16_384);
  const descriptor = openSync(rollout, "r");
  const head = buffer.toString("utf8", 0, readSync(descriptor, buffer));
  closeSync(descriptor);
  return head;
}
