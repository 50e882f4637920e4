import { openInEditor } from "../../remote/editor.ts";
import { type Command, command } from "../kit/command.ts";
import { repoFlag, taskArgument } from "../kit/flags.ts";
import { describeOnHost } from "./ask.ts";

export default (host: string): Command =>
  command({
    description: "Open a task of the host in VS Code here, through Remote-SSH",
    examples: ["wt -H vm1 open fix-login"],
    args: { name: taskArgument, repo: repoFlag },
    async run(args) {
      await openInEditor((await describeOnHost(host, args)).path, host);
    },
  });
