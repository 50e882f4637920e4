import { type ListedInstance, listInstances } from "../../azure/list.ts";
import { failed } from "../../platform/errors.ts";
import { counted, printable } from "../../platform/text.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { searchFlags, searchOf } from "./flags.ts";

export default command({
  description: "List the compute instances that have SSH access",
  details: "Each line is: name, workspace, state, address:port. The exit code is 1 if a workspace could not be read.",
  examples: ["azml-ssh-host list", "azml-ssh-host list --workspace research --json"],
  args: { ...searchFlags, json: jsonFlag },
  async run(args) {
    const { found, failures, subscription } = await listInstances(searchOf(args));
    answer(args.json, found, (instances) => instances.map(render).join("\n"));
    for (const { message } of failures) log.warn(message);
    if (failures[0]) {
      const message = `The list leaves out ${counted(failures.length, "workspace")}.`;
      throw failed("incomplete", message, `${failures[0].details.next} To list just one, use --workspace.`);
    }
    if (found.length === 0) log.info(`Found no compute instance with SSH access in subscription ${subscription}.`);
  },
});

function render({ name, workspace, state, address, port }: ListedInstance): string {
  return printable(`${name} ${workspace} ${state} ${address ?? "-"}:${port}`).replaceAll("\n", " ");
}
