import { failed } from "../platform/errors.ts";
import { withTilde } from "../platform/paths.ts";
import { blockAddress, checkInstanceName, hasBlock, withoutBlock } from "./ssh/block.ts";
import { editConfig } from "./ssh/config-file.ts";

export type RemovedHost = { name: string; address: string | null; port: number; config: string; backup: string | null };

/** Takes an instance's block out. It needs neither Azure nor a config that ssh can read. */
export async function removeHost(name: string, config: string): Promise<RemovedHost> {
  checkInstanceName(name);
  const { before, backup } = await editConfig(config, (text) => {
    if (text !== null && hasBlock(text, name)) return withoutBlock(text, name);
    const message = `${withTilde(config)} has no azml-ssh-host block for ${name}.`;
    throw failed("no-block", message, "Check the name and -F. An entry written by hand is removed by hand.");
  });
  return { name, ...blockAddress(before, name), config, backup };
}
