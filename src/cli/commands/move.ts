import { command } from "../kit/command.ts";
import { moveArguments } from "../kit/move-flags.ts";

export default command({
  description: "Move tasks to a host, with their uncommitted files and their agents' conversations",
  details:
    "A stack or a set moves whole. A working agent finishes its turn first. If the connection drops, run the same command again. Bring one home with: wt -H <host> move <task> local",
  examples: ["wt move fix-login vm1", "wt move cart tax vm1 --now"],
  args: moveArguments,
  run: async (args) => (await import("../on-host/moving.ts")).runMove(null, args),
});
