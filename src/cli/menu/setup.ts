import type { Menu } from "../kit/command.ts";

export const setup: Menu = {
  doctor: () => import("../commands/doctor.ts"),
  install: () => import("../commands/install.ts"),
  update: () => import("../commands/update.ts"),
  uninstall: () => import("../commands/uninstall.ts"),
  "shell-init": () => import("../commands/shell-init.ts"),
  cd: () => import("../commands/cd.ts"),
  complete: () => import("../commands/complete.ts"),
  version: () => import("../commands/version.ts"),
};
