import { killTree } from "../../../jobs/queue/control.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { renderJobs } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Stop a tree of delegations from growing",
  details: "Its queued jobs are cancelled, its running ones finish, and the agent at its root gives a last answer.",
  examples: ["wt job kill job-12"],
  args: { id: { ...jobArgument, description: "The job at the tree's root" }, json: jsonFlag },
  run: async ({ id, json }) => answer(json, killTree(id), renderJobs),
});
