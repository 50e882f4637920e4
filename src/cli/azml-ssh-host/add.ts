import { type AddedHost, addHost } from "../../azure/add.ts";
import { withTilde } from "../../platform/paths.ts";
import { printable } from "../../platform/text.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { configFlag, configPath, instanceArgument, searchFlags, searchOf } from "./flags.ts";

export default command({
  description: "Write or refresh an instance's Host block, and log in once",
  details:
    "Run it again whenever the instance's address changes. If the login fails, the block stays and the exit code is 1.",
  examples: [
    "azml-ssh-host add ci-demo",
    "azml-ssh-host add ci-demo --workspace research --identity ~/Downloads/ci-demo.pem",
  ],
  args: {
    instance: instanceArgument,
    ...searchFlags,
    identity: {
      type: "string",
      alias: "i",
      valueHint: "file",
      description: "The key (default: the one in ~/.ssh that Azure has registered)",
    },
    private: { type: "boolean", description: "Use the private address even if there is a public one" },
    port: {
      type: "integer",
      min: 1,
      valueHint: "number",
      description: "The ssh port (default: Azure's, or 22 on a private address)",
    },
    config: configFlag,
    json: jsonFlag,
  },
  async run(args) {
    const { host, skipped, loginFailure } = await addHost({
      name: args.instance,
      config: configPath(args.config),
      search: searchOf(args),
      route: { private: args.private, port: args.port },
      identity: args.identity,
    });
    for (const { message } of skipped) log.warn(`A workspace was not searched for another ${host.name}. ${message}`);
    answer(args.json, host, render);
    if (loginFailure) throw loginFailure;
    if (!args.json && args.config === undefined) log.info(`To run tasks there: wt -H ${host.name} install`);
  },
});

function render({ name, change, workspace, login, user, address, port, identity_file, config }: AddedHost): string {
  const lines = [
    `${change === "unchanged" ? "unchanged:" : change} Host ${name} (workspace ${workspace})`,
    login && `connected as ${login.user} on ${login.hostname}`,
    `${name}: ${user}@${address}:${port}, key ${withTilde(identity_file)}, config ${withTilde(config)}`,
  ];
  return printable(lines.filter(Boolean).join("\n"));
}
