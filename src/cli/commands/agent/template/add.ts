import { summarizeTemplate } from "../../../../jobs/templates/catalog.ts";
import { addTemplate } from "../../../../jobs/templates/sources.ts";
import { usage } from "../../../../platform/errors.ts";
import { templateArgument } from "../../../jobs/flags.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";

export default command({
  description: "Take a snapshot of a template file, or note one in a git repository",
  examples: [
    "wt agent template add ui-review --file agents/ui.md",
    "wt agent template add ui-review --git https://example.com/agents.git --file ui.md",
  ],
  args: {
    id: templateArgument,
    file: { type: "string", required: true, complete: "file", description: "The file; with --git, its path in there" },
    git: { type: "string", valueHint: "url", description: "The repository. It is fetched by `update`, not now" },
    ref: { type: "string", description: "Its branch or tag (default: HEAD)" },
    json: jsonFlag,
  },
  async run({ id, file, git, ref, json }) {
    if (ref !== undefined && git === undefined) throw usage("missing-argument", "--ref needs --git.", "Pass both.");
    const added = summarizeTemplate(await addTemplate(id, { path: file, url: git, ref }));
    answer(json, added, () => `Added ${id}${git ? `. Fetch it with: wt agent template update ${id}` : ""}`);
  },
});
