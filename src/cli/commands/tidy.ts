import { locate } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { finishTidying } from "../../tasks/kept/tidy.ts";
import { command } from "../kit/command.ts";

export default command({
  description: "Free the space of removed tasks, then leave. A removal starts it.",
  examples: ["wt tidy ."],
  hidden: true,
  args: { folder: { type: "positional", required: true, description: "A folder of the repo" } },
  run({ folder }) {
    const repo = locate(folder)?.repo;
    if (!repo) throw failed("no-repo", `${folder} is not in a git repository.`, "Check the path.");
    return finishTidying(repo);
  },
});
