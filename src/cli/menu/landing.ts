import type { Menu } from "../kit/command.ts";

export const landing: Menu = {
  conflicts: () => import("../commands/conflicts.ts"),
  review: () => import("../commands/review.ts"),
  wait: () => import("../commands/wait.ts"),
  compare: () => import("../commands/compare.ts"),
  land: () => import("../commands/land.ts"),
  unland: () => import("../commands/unland.ts"),
};
