import { join } from "node:path";
import * as v from "valibot";
import { withModel } from "../common/arguments.ts";
import { linesFromLast, readJsonLines, readLastLine } from "../common/lines.ts";
import type { Headless, Policy } from "../runtime.ts";
import { POLICIES } from "../runtime.ts";
import { beganIn, codexHome, headOf, idOf, listRollouts, rolloutOf } from "./files.ts";
import { CodexTokens, complaintsIn, diagnoseCodex, readCodexLine } from "./stream.ts";

const SANDBOXES: Record<Policy, string> = {
  "read-only": "--sandbox=read-only",
  "workspace-write": "--sandbox=workspace-write",
  "danger-full-access": "--dangerously-bypass-approvals-and-sandbox",
  auto: "--approve-for-me",
};

const NamedThread = v.object({ id: v.string(), thread_name: v.string() });
const TokenCount = v.object({ payload: v.object({ info: v.object({ total_token_usage: CodexTokens }) }) });

export const codexHeadless: Headless = {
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
    const threads = readJsonLines(NamedThread, join(codexHome.folder(), "session_index.jsonl"));
    return threads.findLast(({ thread_name }) => thread_name === reference)?.id ?? null;
  },
};
