import type { Menu } from "../kit/command.ts";

export const hosts: Menu = {
  hosts: () => import("../commands/hosts.ts"),
  move: () => import("../commands/move.ts"),
  driver: () => import("../commands/driver.ts"),
  remote: () => import("../commands/remote/index.ts"),
};
