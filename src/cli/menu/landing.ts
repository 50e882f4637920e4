import type { Menu } from "../kit/command.ts";

export const landing: Menu = {};
