import type { Menu } from "../kit/command.ts";

export const jobs: Menu = {
  init: () => import("../commands/init.ts"),
  setup: () => import("../commands/setup.ts"),
  status: () => import("../commands/status.ts"),
  agent: () => import("../commands/agent/index.ts"),
  goal: () => import("../commands/goal/index.ts"),
  task: () => import("../commands/task/index.ts"),
  job: () => import("../commands/job/index.ts"),
  lock: () => import("../commands/lock/index.ts"),
  daemon: () => import("../commands/daemon/index.ts"),
};
