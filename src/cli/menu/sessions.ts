import type { Menu } from "../kit/command.ts";

export const sessions: Menu = {
  hook: () => import("../commands/hook.ts"),
};
