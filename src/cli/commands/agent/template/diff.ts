import { diffTemplate } from "../../../../jobs/templates/sources.ts";
import { printable } from "../../../../platform/text.ts";
import { templateArgument } from "../../../jobs/flags.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";

export default command({
  description: "Show what updating a template would change",
  examples: ["wt agent template diff ui-review"],
  args: { id: templateArgument, json: jsonFlag },
  async run({ id, json }) {
    const diff = await diffTemplate(id);
    answer(json, { id, changed: diff !== "", diff }, () => printable(diff) || `${id} is up to date.`);
  },
});
