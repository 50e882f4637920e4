import { usage } from "../../platform/errors.ts";
import { quotedBlock } from "../../platform/text.ts";
import { acceptRules } from "../../tasks/rules.ts";
import type { Task } from "../../tasks/task.ts";
import { repoCommands, revokeTrust, trust } from "../../tasks/trust.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { targetRepo, targetTask } from "../kit/target.ts";

export default command({
  description: "Allow the commands that this repository supplies, until they change",
  details:
    "These are .wt-setup and the commands in .wt.jsonc, as they are in the main checkout. With a task, it accepts the checks and rules that came with that task from a host.",
  examples: ["wt trust --show", "wt trust", "wt trust fix-login"],
  args: {
    name: { ...optionalTaskArgument, description: "A task that has come from a host" },
    show: { type: "boolean", description: "Only print them" },
    revoke: { type: "boolean", description: "Take the trust back" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.name !== undefined) return trustTask(await targetTask(args), args);
    const repo = await targetRepo(args);
    if (args.revoke) revokeTrust(repo);
    else if (!args.show) for (const commands of repoCommands(repo)) trust(repo, commands);
    const sources = repoCommands(repo).map(({ source, trusted, content }) => ({ source, trusted, content }));
    const blocks = sources.map(
      ({ source, trusted, content }) => `${source} is ${trusted ? "trusted" : "not trusted"}:\n${quotedBlock(content)}`,
    );
    answer(args.json, sources, () => blocks.join("\n") || "This repository supplies no commands.");
  },
});

function trustTask(task: Task, { show, revoke, json }: { show: boolean; revoke: boolean; json: boolean }): void {
  if (revoke)
    throw usage(
      "conflict",
      "--revoke takes no task.",
      `Change its checks with: wt set ${task.name} --verify <command>`,
    );
  const held = task.unaccepted;
  if (held && !show) acceptRules(task);
  const sources = held ? [{ source: held.from ?? "a host", trusted: !show, content: held.asks.join("\n") }] : [];
  const heading = show ? "Not accepted yet" : "Accepted";
  answer(json, sources, ([only]) =>
    only
      ? `${heading}, from ${only.source}:\n${quotedBlock(only.content)}`
      : `Nothing waits to be accepted in ${task.name}.`,
  );
}
