import type { Menu } from "../kit/command.ts";

export const teams: Menu = {
  mail: () => import("../commands/mail/index.ts"),
  memory: () => import("../commands/memory/index.ts"),
};
