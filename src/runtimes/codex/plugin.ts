import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { validate } from "../../platform/validate.ts";
import type { PluginHost } from "../plugin-host.ts";
import { codexHome } from "./files.ts";

const Plugins = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ installed: v.array(v.object({ pluginId: v.string(), enabled: v.boolean() })) }),
);

export const codexPlugin: PluginHost = {
  settingsFile: "config.toml",
  format: "toml",
  tables: { marketplaces: "marketplaces", plugins: "plugins" },
  hooksOff: { path: ["features", "hooks"], value: false },
  installVerb: "add",
  redirect(scratch) {
    const plugins = join(codexHome.folder(), "plugins");
    mkdirSync(plugins, { recursive: true });
    symlinkSync(plugins, join(scratch, "plugins"));
    return { [codexHome.variable]: scratch };
  },
  enabledPlugins(listing) {
    const { installed } = validate(Plugins, listing, "The output of codex plugin list");
    return installed.flatMap(({ pluginId, enabled }) => (enabled ? pluginId : []));
  },
  events: {
    followed: ["SessionStart", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop"],
    notified: ["UserPromptSubmit", "PermissionRequest", "Stop", "Interrupt", "SessionEnd"],
  },
  guardFlags: ["--codex"],
  notifySource: "Codex",
  // Codex gives a server next to no environment, and refuses its calls under a sandbox unless they are approved.
  serverFields: (answerSeconds) => ({
    env_vars: ["WT_HOME", "WT_JOB_ID", "WT_REPOS_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "TMUX", "TMUX_TMPDIR"],
    default_tools_approval_mode: "approve",
    tool_timeout_sec: 2 * answerSeconds,
  }),
  runsFromCopy: true,
  trust: {
    table: ["hooks", "state"],
    hookField: "trusted_hash",
    listHooks: async (cli) => (await import("./trust.ts")).listHooks(cli),
  },
};
