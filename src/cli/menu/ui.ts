import type { Menu } from "../kit/command.ts";

export const ui: Menu = { ui: () => import("../commands/ui.ts") };
