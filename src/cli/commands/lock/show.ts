import { findHeldLock, requireListedLock } from "../../../jobs/locks/list.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { renderLocks } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { lockArguments, lockFrom } from "./target.ts";

export default command({
  description: "Show who holds a lock",
  examples: ["wt lock show task-001", "wt lock show agent:lead"],
  skipsLogin: true,
  args: { ...lockArguments, json: jsonFlag },
  async run(args) {
    const { name, repo } = lockFrom(args);
    answer(args.json, findHeldLock(name) ?? requireListedLock(resolveRepo(repo).root, name), (lock) =>
      renderLocks([lock]),
    );
  },
});
