import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { readJsonc } from "../../platform/jsonc.ts";
import { addDirs, withModel } from "../common/arguments.ts";
import { cliHome } from "../common/home.ts";
import { usageIn } from "../common/lines.ts";
import { readPromptBox } from "../common/prompt-box.ts";
import type { DirectHooks } from "../plugin-host.ts";
import type { Launch, Policy, Runtime } from "../runtime.ts";
import { diagnoseCopilot, readCopilotEntries, readCopilotLine } from "./events.ts";

const home = cliHome("COPILOT_HOME", ".copilot");

const PERMISSIONS: Partial<Record<Policy, string[]>> = {
  "read-only": ["--available-tools=view,grep,rg,glob"],
  "workspace-write": ["--allow-tool=write"],
  "danger-full-access": ["--allow-all"],
};

const HooksOff = v.object({ disableAllHooks: v.literal(true) });
const Workspace = v.object({ cwd: v.string() });

const directHooks: DirectHooks = {
  path: "hooks/coppice.json",
  events: {
    followed: ["SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure"],
    notified: ["UserPromptSubmit", "PermissionRequest", "Stop", "SessionEnd"],
  },
  files(hooks) {
    const events = [...Map.groupBy(hooks, ({ event }) => event)].map(([event, group]) => {
      const entries = group.map(({ command, timeout }) => ({ type: "command", bash: command, timeoutSec: timeout }));
      return event === "PermissionRequest"
        ? ["Notification", entries.map((entry) => ({ ...entry, matcher: "permission_prompt|elicitation_dialog" }))]
        : [event, entries];
    });
    return { [this.path]: `${JSON.stringify({ version: 1, hooks: Object.fromEntries(events) }, null, 2)}\n` };
  },
  turnedOffBy: () =>
    ["settings.json", "config.json"]
      .map((name) => join(home.folder(), name))
      .find((path) => v.is(HooksOff, readJsonc(path))),
};

export const runtime: Runtime = {
  title: "Copilot CLI",
  processName: /^copilot$/,
  home,
  interactive: {
    start(launch) {
      const session = crypto.randomUUID();
      const prompt = launch.prompt ? [`--interactive=${launch.prompt}`] : [];
      return { session, args: [...terminalArguments(launch), `--session-id=${session}`, ...prompt] };
    },
    resume: (session, launch) => [...terminalArguments(launch), `--resume=${session}`],
    findSession: (cwd, _since, known) => (known && folderOf(known) === cwd && hasPrompt(known) ? known : null),
  },
  headless: {
    policies: ["read-only", "workspace-write", "danger-full-access"],
    login: "copilot login",
    belongsElsewhere: (session, cwd) => (folderOf(session) ?? cwd) !== cwd,
    command({ prompt, policy, model, session, fork }) {
      // Copilot cannot fork as part of a turn, so a temporary worker begins afresh.
      const resume = session === null || fork ? [] : [`--resume=${session}`];
      const flags = [...(PERMISSIONS[policy] ?? []), ...withModel({ args: [], model }), ...resume];
      const env = { COPILOT_ALLOW_ALL: undefined };
      return { argv: ["copilot", "--output-format=json", "--no-ask-user", ...flags], input: prompt, env };
    },
    storedUsage: (session) => usageIn(transcriptOf(session), readCopilotEntries),
    readLine: readCopilotLine,
    diagnose: diagnoseCopilot,
    resolveSession(reference, cwd) {
      if (reference !== "last") return transcriptOf(reference) ? reference : null;
      const changedAt = (session: string): number => Bun.file(stateFile(session, "events.jsonl")).lastModified;
      const here = listFolder(stateFile()).filter((session) => folderOf(session) === cwd && transcriptOf(session));
      return here.sort((a, b) => changedAt(b) - changedAt(a))[0] ?? null;
    },
  },
  directHooks,
  screen: { read: (screen) => readPromptBox(screen, { marker: /^❯(?:\s|$)/ }), showsBusy: true },
  transcript: {
    locate: transcriptOf,
    readLine: readCopilotEntries,
    omitsEnds: true,
    place: (session, file) => (file === "events.jsonl" ? stateFile(session, file) : null),
    tie(session, _path, cwd) {
      // Copilot fills in the rest as it resumes.
      const workspace = `id: ${session}\ncwd: ${JSON.stringify(cwd)}\n`;
      if (folderOf(session) !== cwd) writeAtomic(stateFile(session, "workspace.yaml"), workspace, { mode: 0o600 });
    },
  },
};

function terminalArguments(launch: Launch): string[] {
  return [...withModel(launch), ...addDirs(launch.readable)];
}

function stateFile(...parts: string[]): string {
  return join(home.folder(), "session-state", ...parts);
}

function transcriptOf(session: string): string | undefined {
  return [stateFile(session, "events.jsonl")].find(existsSync);
}

function hasPrompt(session: string): boolean {
  return readRaw(stateFile(session, "events.jsonl"))?.includes('"type":"user.message"') === true;
}

/** A resumed session goes back to this folder, wherever it is resumed. */
function folderOf(session: string): string | undefined {
  try {
    return v.parse(Workspace, Bun.YAML.parse(readRaw(stateFile(session, "workspace.yaml")) ?? "")).cwd;
  } catch {
    return undefined;
  }
}
