import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { listFolder, readRaw } from "../../platform/files.ts";
import { withModel } from "../common/arguments.ts";
import { readLastLine } from "../common/lines.ts";
import type { Headless, Policy } from "../runtime.ts";
import { POLICIES } from "../runtime.ts";
import { projectName, projectsFolder, transcriptOf } from "./files.ts";
import { diagnoseClaude, readClaudeLine } from "./stream.ts";

const PERMISSIONS: Record<Policy, string[]> = {
  // The user's own allow rules still apply under dontAsk, so the tools are limited too.
  "read-only": ["--permission-mode=dontAsk", "--tools=Read,Glob,Grep"],
  "workspace-write": ["--permission-mode=acceptEdits"],
  "danger-full-access": ["--permission-mode=bypassPermissions"],
  auto: ["--permission-mode=auto"],
};

const CostState = v.object({ totalCostUSD: v.number() });
const WorktreeState = v.object({ worktreeSession: v.object({ worktreePath: v.string() }) });

export const claudeHeadless: Headless = {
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
    const here = projectName(cwd);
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
