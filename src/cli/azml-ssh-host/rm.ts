import { removeHost } from "../../azure/remove.ts";
import { forgetHostKey } from "../../azure/ssh/login.ts";
import { withTilde } from "../../platform/paths.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { configFlag, configPath, instanceArgument } from "./flags.ts";

export default command({
  description: "Remove an instance's Host block, leaving the instance alone",
  examples: ["azml-ssh-host rm ci-demo"],
  args: { instance: instanceArgument, config: configFlag, json: jsonFlag },
  async run({ instance, config, json }) {
    const removed = await removeHost(instance, configPath(config));
    answer(json, removed, () => `removed Host ${removed.name} from ${withTilde(removed.config)}`);
    if (!json && removed.address) log.info(`To forget its host key: ${forgetHostKey(removed.address, removed.port)}`);
  },
});
