import { type Command, command } from "../kit/command.ts";
import { repoFlag } from "../kit/flags.ts";
import { moveArguments } from "../kit/move-flags.ts";

export default (host: string): Command =>
  command({
    description: "Move tasks of the host to this machine, or through it to another host",
    details: "Checks and rules that a host has changed hold the gate until you accept them, with wt trust <task>.",
    examples: ["wt -H vm1 move fix-login local", "wt -H vm1 move fix-login vm2"],
    args: {
      ...moveArguments,
      "tasks-and-host": {
        ...moveArguments["tasks-and-host"],
        description: "The tasks, and last local, or another host",
      },
      repo: { ...repoFlag, description: "The repository on the host (default: the one named like this one)" },
    },
    run: async (args) => (await import("./moving.ts")).runMove(host, args),
  });
