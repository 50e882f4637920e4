import { join } from "node:path";
import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { validate } from "../../platform/validate.ts";
import type { PluginHost } from "../plugin-host.ts";
import { claudeHome } from "./files.ts";

const Json = v.pipe(v.string(), v.parseJson());
const Plugins = v.pipe(Json, v.array(v.object({ id: v.string(), enabled: v.boolean() })));

export const claudePlugin: PluginHost = {
  settingsFile: "settings.json",
  format: "json",
  tables: { marketplaces: "extraKnownMarketplaces", plugins: "enabledPlugins" },
  hooksOff: { path: ["disableAllHooks"], value: true },
  checkSettings(text, path) {
    if (!text.trim() || v.is(Json, text)) return;
    throw failed(
      "not-json",
      `Claude Code ignores all of ${path}, which has comments or a trailing comma.`,
      "Make it plain JSON.",
    );
  },
  installVerb: "install",
  redirect: (scratch) => ({
    [claudeHome.variable]: scratch,
    CLAUDE_CODE_PLUGIN_CACHE_DIR: process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(claudeHome.folder(), "plugins"),
  }),
  enabledPlugins: (listing) =>
    validate(Plugins, listing, "The output of claude plugin list").flatMap(({ id, enabled }) => (enabled ? id : [])),
  events: {
    followed: [
      "SessionStart",
      "PreToolUse",
      "PostToolUse",
      "PostToolUseFailure",
      "SubagentStart",
      "SubagentStop",
      "WorktreeCreate",
      "WorktreeRemove",
    ],
    notified: ["UserPromptSubmit", "PermissionRequest", "Notification", "Stop", "StopFailure", "SessionEnd"],
  },
  keepsRegistry: true,
};
