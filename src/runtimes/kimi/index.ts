import { statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { homeDir } from "../../platform/paths.ts";
import { addDirs, promptThatFits, withModel } from "../common/arguments.ts";
import { readJsonLines } from "../common/lines.ts";
import type { Runtime } from "../runtime.ts";
import { diagnoseKimi, readKimiLine } from "./stream.ts";

const Indexed = v.object({ sessionId: v.string(), sessionDir: v.string(), workDir: v.string() });

function kimiHome(): string {
  return process.env.KIMI_CODE_HOME || join(homeDir(), ".kimi-code");
}

export const kimi: Runtime = {
  name: "kimi",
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
  readLine: readKimiLine,
  diagnose: diagnoseKimi,
  resolveSession: (reference, cwd) =>
    storedSessions().findLast(({ sessionId, workDir }) =>
      reference === "last" ? workDir === cwd : sessionId === reference,
    )?.sessionId ?? null,
};

/** Oldest first. */
function storedSessions(): v.InferOutput<typeof Indexed>[] {
  return readJsonLines(Indexed, join(kimiHome(), "session_index.jsonl"));
}
