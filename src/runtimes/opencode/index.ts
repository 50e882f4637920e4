import { join } from "node:path";
import * as v from "valibot";
import { parseJsonc } from "../../platform/jsonc.ts";
import { homeDir } from "../../platform/paths.ts";
import { validate } from "../../platform/validate.ts";
import { withModel } from "../common/arguments.ts";
import type { Runtime } from "../runtime.ts";
import { opencodeArchive } from "./archive.ts";
import bridge from "./bridge.js" with { type: "text" };
import { opencodeHeadless } from "./headless.ts";
import { readInputBox, readPermission } from "./screen.ts";
import { storedSessions } from "./sessions.ts";

const Permissions = v.looseObject({ external_directory: v.optional(v.union([v.string(), v.looseObject({})])) });

/** It has no `transcript`, so its turns are known only through the plugin. */
export const runtime: Runtime = {
  title: "OpenCode",
  processName: /^\.?opencode(\.exe)?$/,
  home: {
    variable: "OPENCODE_CONFIG_DIR",
    folder: () =>
      process.env.OPENCODE_CONFIG_DIR || join(process.env.XDG_CONFIG_HOME || join(homeDir(), ".config"), "opencode"),
  },
  interactive: {
    start: (launch) => ({
      session: null,
      args: [...withModel(launch), ...(launch.prompt ? [`--prompt=${launch.prompt}`] : [])],
    }),
    resume: (session, launch) => [...withModel(launch), `--session=${session}`],
    environment: ({ readable }) => (readable.length > 0 ? { OPENCODE_PERMISSION: withFolders(readable) } : {}),
    findSession(cwd, since, known) {
      const here = storedSessions().filter(({ directory }) => directory === cwd);
      return (
        (here.find(({ id }) => id === known) ?? here.findLast(({ time_created }) => time_created >= since.getTime()))
          ?.id ?? null
      );
    },
  },
  headless: opencodeHeadless,
  archive: opencodeArchive,
  directHooks: {
    path: "plugins/coppice.js",
    events: {
      followed: ["SessionStart", "PreToolUse", "PostToolUse", "SubagentStop"],
      notified: [
        "UserPromptSubmit",
        "PermissionRequest",
        "Notification",
        "Stop",
        "StopFailure",
        "Interrupt",
        "SessionEnd",
      ],
    },
    files(hooks) {
      return { [this.path]: bridge.replace("HOOKS = []", () => `HOOKS = ${JSON.stringify(hooks, null, 2)}`) };
    },
  },
  screen: { read: readInputBox, dialog: readPermission, showsBusy: true },
};

function withFolders(folders: string[]): string {
  const source = "OPENCODE_PERMISSION";
  const own = validate(Permissions, parseJsonc(process.env[source] ?? "", source) ?? {}, source);
  const rules = typeof own.external_directory === "string" ? { "*": own.external_directory } : own.external_directory;
  const allowed = Object.fromEntries(folders.map((folder) => [`${folder}/*`, "allow"]));
  return JSON.stringify({ ...own, external_directory: { ...rules, ...allowed } });
}
