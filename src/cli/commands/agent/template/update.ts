import { summarizeTemplate } from "../../../../jobs/templates/catalog.ts";
import { updateTemplate } from "../../../../jobs/templates/sources.ts";
import { templateArgument } from "../../../jobs/flags.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";

export default command({
  description: "Take a new snapshot of a template from its source",
  details: "Its agents follow it from their next job. Built-in templates change only with wt itself.",
  examples: ["wt agent template update ui-review"],
  args: { id: templateArgument, json: jsonFlag },
  async run(args) {
    const { changed, ...snapshot } = await updateTemplate(args.id);
    answer(args.json, { ...summarizeTemplate(snapshot), changed }, ({ id }) =>
      changed ? `Updated ${id}` : `${id} is up to date.`,
    );
  },
});
