import type { Menu } from "../kit/command.ts";

export const teams: Menu = {
  team: () => import("../commands/team/index.ts"),
  mail: () => import("../commands/mail/index.ts"),
  memory: () => import("../commands/memory/index.ts"),
  handoff: () => import("../commands/handoff.ts"),
};
