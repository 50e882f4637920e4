import { completeRequest, engageDaemon } from "../../../daemon/engage.ts";
import { checkReady, createOnce } from "../../../remote/create/create-once.ts";
import { findRow, openRowHere } from "../../../tasks/row.ts";
import { readLine } from "../../../workflow/status/listing.ts";
import { command } from "../../kit/command.ts";
import { printJson } from "../../kit/output.ts";
import { remark, targetRepo } from "../../kit/target.ts";
import { attemptsFrom, newArguments, requestFrom } from "../new.ts";

export default command({
  description: "Check this host, then make a task and its session, once for each id",
  examples: ["wt remote create --id 1 fix-login"],
  args: { ...newArguments, id: { type: "string", required: true, description: "The same in each try of one request" } },
  async run(args) {
    const repo = await targetRepo(args);
    const request = await completeRequest(repo, requestFrom(args));
    const wantsSession = !args["no-workspace"];
    const attempts = attemptsFrom(args);
    for (const { agent } of wantsSession ? (attempts ?? [request]) : []) await checkReady(repo, { ...request, agent });
    const made = await createOnce(args.id, repo, request, attempts);
    const [remarks, lines] = [made.flatMap((one) => one.remarks), [] as object[]];
    for (const { task } of made)
      if (wantsSession && !(await findRow(task))) remarks.push(...(await openRowHere(task)).remarks);
    for (const { task, copied, setup } of made) {
      if (args.land) remarks.push(...(await engageDaemon(repo, task.agent)));
      lines.push({ ...(await readLine(task)), model: task.model, copied, setup });
    }
    // Nothing is written until all is done: with the connection gone, a write would end this process.
    remark([...new Set(remarks)]);
    printJson(attempts ? lines : lines[0]);
  },
});
