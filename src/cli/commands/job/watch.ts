import { isSettled } from "../../../jobs/delegation/rounds.ts";
import { requireJob } from "../../../jobs/queue/records.ts";
import { inSnapshot } from "../../../platform/store/store.ts";
import { adviseOnQueued } from "../../jobs/daemon.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { followJob, reportOutcome } from "../../jobs/foreground.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { write } from "../../kit/output.ts";

export default command({
  description: "Follow a job and its delegations until they end, or need a person",
  details: "Exits 0 if it succeeded, 3 if it is blocked or waits for a person, and otherwise 1.",
  examples: ["wt job watch job-12"],
  skipsLogin: true,
  args: { id: jobArgument, json: jsonFlag },
  async run({ id, json }) {
    const job = requireJob(id);
    const isOver = (): boolean => inSnapshot(() => isSettled(requireJob(id)));
    adviseOnQueued(job);
    await followJob(job, json ? () => {} : (text) => write(1, text), isOver);
    return reportOutcome(job, json);
  },
});
