import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../platform/files.ts";
import { homeDir } from "../platform/paths.ts";
import { addDirs, promptArgument, withModel } from "./arguments.ts";
import type { Runtime } from "./runtime.ts";

export function claudeHome(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homeDir(), ".claude");
}

export const claude: Runtime = {
  name: "claude",
  start(launch) {
    const session = crypto.randomUUID();
    const args = [...withModel(launch), ...addDirs(launch.readable), `--session-id=${session}`];
    return { session, args: [...args, ...promptArgument(launch.prompt)] };
  },
  resume: (session, launch) => [...withModel(launch), ...addDirs(launch.readable), `--resume=${session}`],
  findSession(_cwd, _since, known) {
    const projects = join(claudeHome(), "projects");
    // A session that was closed before its first message has no transcript, and cannot be resumed.
    return listFolder(projects).some((project) => existsSync(join(projects, project, `${known}.jsonl`))) ? known : null;
  },
};
