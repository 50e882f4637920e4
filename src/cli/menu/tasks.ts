import type { Menu } from "../kit/command.ts";

export const tasks: Menu = {
  new: () => import("../commands/new.ts"),
  list: () => import("../commands/list.ts"),
  show: () => import("../commands/show.ts"),
  set: () => import("../commands/set.ts"),
  attach: () => import("../commands/attach.ts"),
  run: () => import("../commands/run.ts"),
  exec: () => import("../commands/exec.ts"),
  open: () => import("../commands/open.ts"),
  diff: () => import("../commands/diff.ts"),
  sync: () => import("../commands/sync.ts"),
  pr: () => import("../commands/pr.ts"),
  rm: () => import("../commands/rm.ts"),
  prune: () => import("../commands/prune.ts"),
  restore: () => import("../commands/restore.ts"),
  tidy: () => import("../commands/tidy.ts"),
  path: () => import("../commands/path.ts"),
  current: () => import("../commands/current.ts"),
  repos: () => import("../commands/repos.ts"),
  prepare: () => import("../commands/prepare.ts"),
  trust: () => import("../commands/trust.ts"),
};
