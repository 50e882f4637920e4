import { EXIT, usage } from "../../platform/errors.ts";
import { counted, listSome } from "../../platform/text.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import type { Task } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { askTrust, remark, showProgress, targetRepo, targetTask, taskHere } from "../kit/target.ts";

export default command({
  description: "Set a repository up for tasks, or run one task's set-up again",
  details:
    "It proposes an install command, checks and files to include, tries them in a fresh task, and makes a spare. Run again, it asks nothing and fills the spares. Exits 1 if the set-up or a check fails.",
  examples: ["wt prepare", "wt prepare --yes", "wt prepare fix-login"],
  args: {
    name: { ...optionalTaskArgument, description: "The task (default: the one you are in, else the repository)" },
    yes: { type: "boolean", alias: "y", description: "Accept what it proposes, and trust the repository's commands" },
    spares: { type: "boolean", description: "Only fill the spares, with packages that are installed already" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const { name, yes, spares, json } = args;
    if (spares && (yes || name !== undefined)) throw usage("conflict", "--spares does nothing else.", "Pass it alone.");
    const task = name !== undefined ? await targetTask(args) : !spares && args.repo === undefined && (await taskHere());
    if (task) return prepareOne(task, args);
    if (!spares) return (await import("../prepare-repo.ts")).prepareRepo(await targetRepo(args), args);
    // It runs in the background, so it leaves an interrupted change to a command that can tell of it.
    const repo = resolveRepo(args.repo);
    const { ready } = await (await import("../../tasks/spares/fill.ts")).fillSpares(repo, {
      only: "stored",
      onProgress: showProgress,
    });
    answer(json, { spares: ready }, () => `${counted(ready, "spare")} ready`);
    return 0;
  },
});

async function prepareOne(task: Task, { yes, json }: { yes: boolean; json: boolean }): Promise<number> {
  const { prepareTask } = await import("../../tasks/prepare/again.ts");
  const options = { askTrust: yes ? async () => true : askTrust, onProgress: showProgress };
  const { setup, dependencies, copied, remarks } = await prepareTask(task, options);
  if (copied.length > 0) log.info(`Copied ${listSome(copied, 10)}`);
  remark(remarks);
  const { name } = task;
  const said = {
    ran: `Set up ${name}`,
    none: `${name} has no dependencies to install and no .wt-setup`,
    failed: "",
    skipped: "",
  };
  const installs = dependencies.map(({ install, lock, outcome }) => ({ install, lock, outcome }));
  answer(json, { name, setup, copied, dependencies: installs }, () => said[setup]);
  return said[setup] ? 0 : EXIT.failed;
}
