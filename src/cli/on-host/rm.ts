import * as v from "valibot";
import { locate } from "../../git/repo.ts";
import { isOnBranchHere } from "../../remote/fetch.ts";
import { closeHostRow } from "../../remote/host-row.ts";
import { renderRemoved, rmArguments } from "../commands/rm.ts";
import { type Command, command } from "../kit/command.ts";
import { answer } from "../kit/output.ts";
import { remark } from "../kit/target.ts";
import { adviceVia } from "./advice.ts";
import { formatArguments } from "./arguments.ts";
import { askHost, describeOnHost } from "./ask.ts";

const Removed = v.looseObject({
  name: v.string(),
  branch: v.nullable(v.string()),
  branch_deleted: v.boolean(),
  kept: v.nullable(v.looseObject({ expires_at: v.string() })),
});

export default (host: string): Command =>
  command({
    description: "Remove a task on the host, and close its row here",
    details: "The host judges it as `wt rm` does. Commits on a branch of the repository you are in count as pushed.",
    examples: ["wt -H vm1 rm fix-login"],
    args: rmArguments,
    async run(args) {
      const { name, repo, commit } = await describeOnHost(host, args);
      const here = locate(process.cwd())?.repo;
      // A commit made between the two calls would be waived too, which is safe only while the host keeps the work.
      const fetched = !args.purge && !!here && !!commit && (await isOnBranchHere(here, commit));
      const values = { ...args, repo, json: true, "discard-commits": args["discard-commits"] || fetched };
      const removed = await askHost(host, Removed, ["rm", ...formatArguments(rmArguments, values)]);
      remark(await closeHostRow(host, { kind: "task", repo, name }));
      answer(args.json, { ...removed, host }, () => adviceVia(host, renderRemoved(removed)));
    },
  });
