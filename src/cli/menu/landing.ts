import type { Menu } from "../kit/command.ts";

export const landing: Menu = {
  conflicts: () => import("../commands/conflicts.ts"),
  land: () => import("../commands/land.ts"),
};
