import type { Menu } from "../kit/command.ts";

export const landing: Menu = {
  conflicts: () => import("../commands/conflicts.ts"),
  review: () => import("../commands/review.ts"),
  wait: () => import("../commands/wait.ts"),
  land: () => import("../commands/land.ts"),
};
