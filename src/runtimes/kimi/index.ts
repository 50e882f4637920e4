import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { addDirs, withModel } from "../common/arguments.ts";
import { cliHome } from "../common/home.ts";
import { readJsonLines, usageIn } from "../common/lines.ts";
import { readPromptBox } from "../common/prompt-box.ts";
import { promptThatFits } from "../prompt-file.ts";
import type { Runtime } from "../runtime.ts";
import { diagnoseKimi, readKimiLine } from "./stream.ts";
import { readKimiEntries } from "./transcript.ts";

const Indexed = v.object({ sessionId: v.string(), sessionDir: v.string(), workDir: v.string() });

const kimiHome = cliHome("KIMI_CODE_HOME", ".kimi-code");

/** Its transcript cannot move: Kimi ties a session to its folder, in a database of its own. */
export const runtime: Runtime = {
  title: "Kimi",
  processName: /^kimi(-code)?$/,
  home: kimiHome,
  screen: { read: (screen) => readPromptBox(screen, { marker: /^ *│ >(?:\s|$)/ }), showsBusy: false },
  directHooks: {
    path: "config.toml",
    events: {
      followed: ["SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure"],
      notified: ["UserPromptSubmit", "PermissionRequest", "Stop", "StopFailure", "Interrupt", "SessionEnd"],
    },
  },
  transcript: { locate: wireOf, readLine: readKimiEntries },
  interactive: {
    start: (launch) => ({ session: null, args: [...withModel(launch), ...addDirs(launch.readable)] }),
    readyToType: /│ > [\s\S]*context: \d/,
    resume: (session, launch) => [...withModel(launch), ...addDirs(launch.readable), `--session=${session}`],
    findSession(cwd, since, known) {
      const here = storedSessions().filter(({ workDir }) => workDir === cwd);
      const isRecent = (folder: string): boolean =>
        (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since.getTime();
      return (
        (here.find(({ sessionId }) => sessionId === known) ?? here.find(({ sessionDir }) => isRecent(sessionDir)))
          ?.sessionId ?? null
      );
    },
  },
  headless: {
    // With a prompt argument Kimi runs every command and edit without asking; nothing makes it read-only.
    policies: ["workspace-write", "danger-full-access", "auto"],
    login: "kimi login",
    belongsElsewhere: (session, cwd) =>
      storedSessions().some(({ sessionId, workDir }) => sessionId === session && workDir !== cwd),
    command({ prompt, model, session, fork, promptFile }) {
      const message = promptThatFits(prompt, promptFile);
      // Kimi cannot fork as part of a turn, so a temporary worker begins afresh.
      const resume = session === null || fork ? [] : [`--session=${session}`];
      const flags = [...withModel({ args: [], model }), ...addDirs(message.readable), ...resume];
      return { argv: ["kimi", `--prompt=${message.prompt}`, "--output-format=stream-json", ...flags], input: "" };
    },
    storedUsage: (session) => usageIn(wireOf(session), readKimiEntries),
    readLine: readKimiLine,
    diagnose: diagnoseKimi,
    resolveSession: (reference, cwd) =>
      storedSessions().findLast(({ sessionId, workDir }) =>
        reference === "last" ? workDir === cwd : sessionId === reference,
      )?.sessionId ?? null,
  },
};

function wireOf(session: string): string | undefined {
  return storedSessions()
    .flatMap(({ sessionId, sessionDir }) => (sessionId === session ? join(sessionDir, "agents/main/wire.jsonl") : []))
    .find(existsSync);
}

/** Oldest first. */
function storedSessions(): v.InferOutput<typeof Indexed>[] {
  return readJsonLines(Indexed, join(kimiHome.folder(), "session_index.jsonl"));
}
