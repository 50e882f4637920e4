import type { Menu } from "../kit/command.ts";

export const sessions: Menu = {
  session: () => import("../commands/session/index.ts"),
  plugin: () => import("../commands/plugin/index.ts"),
  statusline: () => import("../commands/statusline.ts"),
  mcp: () => import("../commands/mcp.ts"),
  hook: () => import("../commands/hook.ts"),
};
