import { completeRequest, engageFor } from "../../../daemon/engage.ts";
import { checkReady, createOnce } from "../../../remote/create/create-once.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { findRow, openRowHere } from "../../../tasks/row.ts";
import { command } from "../../kit/command.ts";
import { printJson } from "../../kit/output.ts";
import { labelled } from "../../kit/set.ts";
import { remark, targetRepo } from "../../kit/target.ts";
import { attemptsFrom, createdJson, newArguments, requestFrom } from "../new.ts";

export default command({
  description: "Check this host, then make a task and its session, once for each id",
  examples: ["wt remote create --id 1 fix-login"],
  args: { ...newArguments, id: { type: "string", required: true, description: "The same in each try of one request" } },
  async run(args) {
    const repo = await targetRepo(args);
    const also = args.also.map((spec) => resolveRepo(spec));
    const request = await completeRequest(repo, requestFrom(args), also);
    const wantsSession = !args["no-workspace"];
    const attempts = attemptsFrom(args);
    for (const { agent } of wantsSession ? (attempts ?? [request]) : []) await checkReady(repo, { ...request, agent });
    const made = await createOnce(args.id, repo, request, attempts, also);
    const remarks = made.flatMap((one) => one.remarks.map((text) => labelled(one.task, text)));
    for (const { task } of attempts ? made : made.slice(0, 1))
      if (wantsSession && !(await findRow(task))) remarks.push(...(await openRowHere(task)).remarks);
    for (const { task } of args.land ? made : []) remarks.push(...(await engageFor(task)));
    // Nothing is written until all is done: with the connection gone, a write would end this process.
    remark([...new Set(remarks)]);
    printJson(await createdJson(made, attempts !== null));
  },
});
