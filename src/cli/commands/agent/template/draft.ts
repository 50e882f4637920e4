import { resolve } from "node:path";
import { draftTemplate } from "../../../../jobs/templates/draft.ts";
import { shellQuote } from "../../../../platform/shell-quote.ts";
import { templateArgument } from "../../../jobs/flags.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";

export default command({
  description: "Write the outline of a new template",
  examples: ["wt agent template draft release-planner", "wt agent template draft ui-review --output agents/ui.md"],
  args: {
    id: templateArgument,
    output: { type: "string", valueHint: "file", description: "Default: .wt/templates/<id>.md" },
    json: jsonFlag,
  },
  async run({ id, output = `.wt/templates/${id}.md`, json }) {
    draftTemplate(id, output);
    const next = `Replace each TODO, then: wt agent template validate ${shellQuote(output)}`;
    answer(json, { id, path: resolve(output) }, () => `Wrote ${output}. ${next}`);
  },
});
