import { statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readRaw } from "../platform/files.ts";
import { homeDir } from "../platform/paths.ts";
import { addDirs, withModel } from "./arguments.ts";
import type { Runtime } from "./runtime.ts";

const IndexLine = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ sessionId: v.string(), sessionDir: v.string(), workDir: v.string() }),
);

export function kimiHome(): string {
  return process.env.KIMI_CODE_HOME || join(homeDir(), ".kimi-code");
}

export const kimi: Runtime = {
  name: "kimi",
  start: (launch) => ({ session: null, args: [...withModel(launch), ...addDirs(launch.readable)] }),
  readyToType: /│ > [\s\S]*context: \d/,
  resume: (session, launch) => [...withModel(launch), ...addDirs(launch.readable), `--session=${session}`],
  findSession(cwd, since, known) {
    const here = (readRaw(join(kimiHome(), "session_index.jsonl")) ?? "")
      .split("\n")
      .map((line) => v.safeParse(IndexLine, line))
      .flatMap((line) => (line.success && line.output.workDir === cwd ? [line.output] : []));
    const isRecent = (folder: string): boolean =>
      (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since.getTime();
    return (
      (here.find(({ sessionId }) => sessionId === known) ?? here.find(({ sessionDir }) => isRecent(sessionDir)))
        ?.sessionId ?? null
    );
  },
};
