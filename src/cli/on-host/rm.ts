import { basename } from "node:path";
import * as v from "valibot";
import { locate } from "../../git/repo.ts";
import { areCommitsSpare, type HostTask } from "../../remote/fetch.ts";
import { closeHostRow } from "../../remote/host-row.ts";
import { renderRemoved, rmArguments } from "../commands/rm.ts";
import { type Command, command } from "../kit/command.ts";
import { answer } from "../kit/output.ts";
import { remark } from "../kit/target.ts";
import { adviceVia } from "./advice.ts";
import { formatArguments } from "./arguments.ts";
import { askHost, describeOnHost } from "./ask.ts";

const Member = v.looseObject({
  name: v.string(),
  branch: v.nullable(v.string()),
  branch_deleted: v.boolean(),
  kept: v.nullable(v.looseObject({ expires_at: v.string() })),
});

const Removed = v.looseObject({
  ...Member.entries,
  set: v.optional(v.array(v.looseObject({ ...Member.entries, repo: v.string() }))),
});

export default (host: string): Command =>
  command({
    description: "Remove tasks on the host, and close their rows here",
    details:
      "The host judges it as `wt rm` does. Commits on a branch of the repository you are in count as pushed, and what has landed there as merged.",
    examples: ["wt -H vm1 rm fix-login"],
    args: rmArguments,
    async run(args) {
      const here = locate(process.cwd())?.repo;
      const tasks: HostTask[] = [];
      for (const name of args.name) tasks.push(await describeOnHost(host, { ...args, name }));
      const isSpare = here !== undefined && (await areCommitsSpare(here, tasks, args));
      if (!isSpare && !args.force) await (await import("./moving.ts")).tellLanded(host, tasks[0]?.repo);
      const values = {
        ...args,
        repo: tasks[0]?.repo,
        json: true,
        "discard-commits": args["discard-commits"] || isSpare,
      };
      const answered = await askHost(host, v.union([v.array(Removed), Removed]), [
        "rm",
        ...formatArguments(rmArguments, values),
      ]);
      const removed = [answered].flat().map((one) => ({ ...one, host }));
      for (const { name, repo } of [
        ...tasks,
        ...removed.flatMap(({ set = [] }) => set.filter(({ repo }) => repo !== tasks[0]?.repo)),
      ])
        remark(await closeHostRow(host, { kind: "task", repo, name }));
      answer(args.json, args.name.length > 1 ? removed : removed[0], () =>
        adviceVia(
          host,
          removed
            .flatMap(
              (one) =>
                one.set?.map((member) => `${basename(member.repo)}: ${renderRemoved(member)}`) ?? renderRemoved(one),
            )
            .join("\n"),
        ),
      );
    },
  });
