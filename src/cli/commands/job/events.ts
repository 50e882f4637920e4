import { eventsOf, requireJob } from "../../../jobs/queue/records.ts";
import { jobArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";

export default command({
  description: "List all that has happened to a job",
  examples: ["wt job events job-12"],
  skipsLogin: true,
  args: { id: jobArgument, json: jsonFlag },
  async run({ id, json }) {
    answer(json, eventsOf(requireJob(id)), (events) =>
      renderTable(
        ["time", "event", "detail"],
        events.map(({ at, type, message }) => [at, type, message]),
      ),
    );
  },
});
