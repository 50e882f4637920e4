import type { Menu } from "../kit/command.ts";

export const steering: Menu = {
  send: () => import("../commands/send.ts"),
  read: () => import("../commands/read.ts"),
  undo: () => import("../commands/undo.ts"),
  answer: () => import("../commands/answer.ts"),
  stop: () => import("../commands/stop.ts"),
  resume: () => import("../commands/resume.ts"),
};
