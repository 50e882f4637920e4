import { releaseBranchLock } from "../../../jobs/locks/branch-locks.ts";
import { findHeldLock } from "../../../jobs/locks/list.ts";
import { releaseAbandoned } from "../../../jobs/run/recovery.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { lockArguments, lockFrom } from "./target.ts";

export default command({
  description: "Free a branch for another agent, or a lock whose holder has died",
  details: "It refuses while a job is using the lock.",
  examples: ["wt lock release task-001", "wt lock release owner/project wt/task-001-add-cart --owner lead"],
  args: {
    ...lockArguments,
    owner: {
      type: "string",
      valueHint: "agent",
      complete: "agent",
      description: "Only if this agent holds the branch",
    },
    json: jsonFlag,
  },
  async run(args) {
    const { name, repo } = lockFrom(args);
    const held = findHeldLock(name);
    if (held) await releaseAbandoned(held);
    const lock = held ?? releaseBranchLock(resolveRepo(repo).root, name, args.owner);
    answer(args.json, lock, ({ owner }) => `Released ${name}, which ${owner} held`);
  },
});
