import { listLocks } from "../../../jobs/locks/list.ts";
import { repoFilterFlag, rootFilter } from "../../jobs/flags.ts";
import { renderLocks } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "List the locks",
  examples: ["wt lock list"],
  skipsLogin: true,
  args: { repo: repoFilterFlag, json: jsonFlag },
  async run({ repo, json }) {
    answer(json, listLocks(rootFilter(repo)), (locks) => (locks.length > 0 ? renderLocks(locks) : "No locks."));
  },
});
