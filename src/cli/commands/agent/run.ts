import { ACTIONS } from "../../../jobs/queue/job.ts";
import { routeMessage } from "../../../jobs/queue/route.ts";
import { baseFlag, messageFrom, requestFlags, requestJob } from "../../jobs/request.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Give an agent a job, of the kind that the message calls for",
  details: "--task means implement, and --pr or --head-sha review. Otherwise whole words decide; if unsure, it asks.",
  examples: ['wt agent run lead "Refactor the cart"', 'wt agent run lead "Finish it" --task task-001 --background'],
  args: {
    action: { type: "string", options: ACTIONS, description: "The kind of job" },
    base: baseFlag,
    ...requestFlags,
  },
  run(args) {
    const message = messageFrom(args);
    return requestJob(args, routeMessage(message, { ...args, headSha: args["head-sha"] }), message);
  },
});
