import { listSnapshots, summarizeTemplate } from "../../../../jobs/templates/catalog.ts";
import { describeSource } from "../../../../jobs/templates/sources.ts";
import { withTilde } from "../../../../platform/paths.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";
import { renderTable } from "../../../kit/table.ts";

export default command({
  description: "List the templates",
  examples: ["wt agent template list"],
  args: { json: jsonFlag },
  async run({ json }) {
    answer(json, listSnapshots().map(summarizeTemplate), (templates) =>
      renderTable(
        ["id", "source", "description"],
        templates.map(({ id, source, description }) => [
          id,
          withTilde(describeSource(source)),
          description ?? `not fetched; run: wt agent template update ${id}`,
        ]),
      ),
    );
  },
});
