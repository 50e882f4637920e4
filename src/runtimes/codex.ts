import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { homeDir } from "../platform/paths.ts";
import { addDirs, promptArgument, withModel } from "./arguments.ts";
import type { Launch, Runtime } from "./runtime.ts";

export function codexHome(): string {
  return process.env.CODEX_HOME || join(homeDir(), ".codex");
}

export const codex: Runtime = {
  name: "codex",
  start: (launch) => ({ session: null, args: [...terminalArguments(launch), ...promptArgument(launch.prompt)] }),
  resume: (session, launch) => ["resume", ...terminalArguments(launch), "--", session],
  findSession(cwd, since, known) {
    const folder = join(codexHome(), "sessions");
    if (!existsSync(folder)) return null;
    const rollouts = [...new Bun.Glob("*/*/*/rollout-*.jsonl").scanSync({ cwd: folder, absolute: true })].sort();
    if (known && rollouts.some((path) => path.endsWith(`${known}.jsonl`))) return known;
    const recent = rollouts.filter((path) => Bun.file(path).lastModified >= since.getTime());
    return recent.find((path) => beganAtTerminal(path, cwd, since))?.slice(-42, -6) ?? null;
  },
};

/** Codex's shared server would give every row the first row's environment, hence `--no-daemon`. */
function terminalArguments(launch: Launch): string[] {
  return ["--no-daemon", ...withModel(launch), ...addDirs(launch.writable)];
}

/** A rollout's first line describes the session; these fields come before its long instructions. */
function beganAtTerminal(rollout: string, cwd: string, since: Date): boolean {
  const buffer = Buffer.alloc(16_384);
  const descriptor = openSync(rollout, "r");
  const head = buffer.toString("utf8", 0, readSync(descriptor, buffer));
  closeSync(descriptor);
  const began = /"timestamp":"([^"]+)"/.exec(head)?.[1] ?? "";
  return head.includes(`"cwd":${JSON.stringify(cwd)}`) && head.includes('"source":"cli"') && new Date(began) >= since;
}
