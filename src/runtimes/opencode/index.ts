import { join } from "node:path";
import { homeDir } from "../../platform/paths.ts";
import { withModel } from "../common/arguments.ts";
import type { Runtime } from "../runtime.ts";
import bridge from "./bridge.js" with { type: "text" };
import { opencodeHeadless } from "./headless.ts";
import { readInputBox, readPermission } from "./screen.ts";
import { storedSessions } from "./sessions.ts";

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
    findSession(cwd, since, known) {
      const here = storedSessions().filter(({ directory }) => directory === cwd);
      return (
        (here.find(({ id }) => id === known) ?? here.findLast(({ time_created }) => time_created >= since.getTime()))
          ?.id ?? null
      );
    },
  },
  headless: opencodeHeadless,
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
