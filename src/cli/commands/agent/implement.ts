import { baseFlag, messageFrom, requestFlags, requestJob } from "../../jobs/request.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Have an agent make a change, which wt then commits",
  details: "With no --task or --pr it gets a new task, so your checkout is never written to.",
  examples: ['wt agent implement lead "Add a coupon field"', 'wt agent implement lead "Add tests" --task task-001'],
  args: { base: baseFlag, ...requestFlags },
  run: (args) => requestJob(args, "implement", messageFrom(args)),
});
