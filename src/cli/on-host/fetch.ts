import { basename } from "node:path";
import { locate } from "../../git/repo.ts";
import { withTilde } from "../../platform/paths.ts";
import { fetchTask } from "../../remote/fetch.ts";
import { checkedName } from "../../tasks/name.ts";
import { readLine } from "../../workflow/status/listing.ts";
import { type Command, command } from "../kit/command.ts";
import { jsonFlag, repoFlag, taskArgument } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { askTrust, remark, targetRepo } from "../kit/target.ts";
import { describeOnHost } from "./ask.ts";

export default (host: string): Command =>
  command({
    description: "Bring the commits of a task on the host here, as a task",
    details: "It needs no forge and changes nothing on the host. Fetching again fast-forwards the task here.",
    examples: ["wt -H vm1 fetch fix-login", "wt -H vm1 fetch fix-login --as fix-login-vm1"],
    args: {
      name: taskArgument,
      as: { type: "string", valueHint: "name", description: "Give it another name here" },
      repo: { ...repoFlag, description: "The repository on the host (default: the one named like this one)" },
      into: {
        type: "string",
        valueHint: "repo",
        complete: "repo",
        description: "The repository here (default: the one you are in, else the one of the same name)",
      },
      json: jsonFlag,
    },
    async run(args) {
      const source = await describeOnHost(host, args);
      const repo = await targetRepo({ repo: args.into ?? (locate(process.cwd()) ? undefined : basename(source.repo)) });
      const options = { name: checkedName(args.as ?? source.name), prompts: isInteractive(), askTrust };
      const { task, outcome, remarks } = await fetchTask(host, source, repo, options);
      remark(remarks);
      answer(args.json, { ...(await readLine(task)), host, outcome }, () => {
        if (outcome === "unchanged") return `${task.name} has every commit from ${host} already`;
        return `${outcome === "created" ? "Fetched" : "Updated"} ${task.name} from ${host}, in ${withTilde(task.path)}`;
      });
    },
  });
