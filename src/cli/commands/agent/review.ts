import { messageFrom, requestFlags, requestJob } from "../../jobs/request.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Have an agent review a task or a pull request",
  details: "It exits 0 for either decision. Read `result.decision` from --json.",
  examples: ['wt agent review audit "Mind the rounding" --task task-001', 'wt agent review audit "Safe?" --pr 12'],
  args: requestFlags,
  run: (args) => requestJob(args, "review", messageFrom(args)),
});
