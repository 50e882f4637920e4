import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { listFolder, readRaw } from "../../platform/files.ts";
import { homeDir } from "../../platform/paths.ts";
import { addDirs, promptArgument, withModel } from "../common/arguments.ts";
import { parseLine, readLastLine } from "../common/lines.ts";
import { POLICIES, type Policy, type Runtime } from "../runtime.ts";
import { diagnoseClaude, readClaudeLine } from "./stream.ts";

export function claudeHome(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homeDir(), ".claude");
}

const PERMISSIONS: Record<Policy, string[]> = {
  // The user's own allow rules still apply under dontAsk, so the tools are limited too.
  "read-only": ["--permission-mode=dontAsk", "--tools=Read,Glob,Grep"],
  "workspace-write": ["--permission-mode=acceptEdits"],
  "danger-full-access": ["--permission-mode=bypassPermissions"],
  auto: ["--permission-mode=auto"],
};

const CostState = v.object({ totalCostUSD: v.number() });
const WorktreeState = v.object({ worktreeSession: v.object({ worktreePath: v.string() }) });

const OwnStatus = v.object({ sessionId: v.string(), status: v.string(), statusUpdatedAt: v.number() });

/** What a running Claude says of itself, such as `busy`, if that is newer than `since`. The file is undocumented. */
export function claudeStatus(session: string, pid: number, since: string): string | undefined {
  const own = parseLine(OwnStatus, readRaw(join(claudeHome(), "sessions", `${pid}.json`)) ?? "");
  return own?.sessionId === session && own.statusUpdatedAt > Date.parse(since) ? own.status : undefined;
}

export const claude: Runtime = {
  name: "claude",
  start(launch) {
    const session = crypto.randomUUID();
    const args = [...withModel(launch), ...addDirs(launch.readable), `--session-id=${session}`];
    return { session, args: [...args, ...promptArgument(launch.prompt)] };
  },
  resume: (session, launch) => [...withModel(launch), ...addDirs(launch.readable), `--resume=${session}`],
  findSession: (_cwd, _since, known) => (known !== null && transcriptOf(known) ? known : null),

  policies: POLICIES,
  login: "claude auth login",
  // A session that has entered a worktree goes back there when it is resumed, wherever that is done.
  belongsElsewhere(session, cwd) {
    const state = readLastLine(WorktreeState, transcriptOf(session), '"type":"worktree-state"');
    return (
      state !== null && state.worktreeSession.worktreePath !== cwd && existsSync(state.worktreeSession.worktreePath)
    );
  },
  command({ prompt, policy, model, session, fork }) {
    const resume = session === null ? [] : [`--resume=${session}`, ...(fork ? ["--fork-session"] : [])];
    const flags = [...PERMISSIONS[policy], ...withModel({ args: [], model }), ...resume];
    return { argv: ["claude", "-p", "--output-format=stream-json", "--verbose", ...flags], input: prompt };
  },
  usedBefore: (session) => ({
    cost_usd: readLastLine(CostState, transcriptOf(session), '"type":"cost-state"')?.totalCostUSD,
  }),
  readLine: readClaudeLine,
  diagnose: diagnoseClaude,
  resolveSession(reference, cwd) {
    if (transcriptOf(reference)) return reference;
    const here = cwd.replace(/[^A-Za-z0-9]/g, "-");
    const title = `"customTitle":${JSON.stringify(reference)}`;
    // A named session is filed under the worktree that it has entered.
    const found = listFolder(projectsFolder())
      .filter((project) => project === here || (reference !== "last" && project.startsWith(`${here}--`)))
      .flatMap((project) => [
        ...new Bun.Glob("*.jsonl").scanSync({ cwd: join(projectsFolder(), project), absolute: true }),
      ])
      .sort((a, b) => Bun.file(b).lastModified - Bun.file(a).lastModified)
      .find((path) => reference === "last" || readRaw(path)?.includes(title));
    return found ? basename(found, ".jsonl") : null;
  },
};

/** A session that was closed before its first message has no transcript, and cannot be resumed. */
function transcriptOf(session: string): string | undefined {
  const projects = projectsFolder();
  return listFolder(projects)
    .map((project) => join(projects, project, `${session}.jsonl`))
    .find(existsSync);
}

function projectsFolder(): string {
  return join(claudeHome(), "projects");
}
