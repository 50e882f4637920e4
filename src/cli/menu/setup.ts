import type { Menu } from "../kit/command.ts";

export const setup: Menu = {
  version: () => import("../commands/version.ts"),
};
