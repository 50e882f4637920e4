import { runScript, sendRelease } from "../../remote/send-release.ts";
import { PLATFORM_PROBE, parsePlatform } from "../../setup/platforms.ts";
import { unpackRelease } from "../../setup/source.ts";
import { installFlags } from "../commands/install.ts";
import { type Command, command } from "../kit/command.ts";
import { log } from "../kit/output.ts";
import { progressLine } from "../kit/progress.ts";
import { isInteractive } from "../kit/prompt.ts";
import { formatArguments } from "./arguments.ts";
import { passingStreams } from "./forward.ts";

export const fromFlag = {
  type: "string",
  valueHint: "source",
  description: "A release folder, archive, URL or checkout (default: what is installed here)",
} as const;

const { "host-alias": _, ...flags } = installFlags;

export default (host: string): Command =>
  command({
    description: "Install Coppice on the host, from this machine",
    details: "The host needs no internet. It is safe to repeat, and a cut transfer changes nothing there.",
    examples: ["wt -H vm1 install", "wt -H vm1 install --with-tmux-conf --repos-dir '~/code'"],
    args: { from: fromFlag, ...flags },
    run: (args) => installOn(host, args.from, formatArguments(flags, args)),
  });

/** `words` are the arguments of `wt install` there. */
export async function installOn(host: string, from: string | undefined, words: string[]): Promise<number> {
  const platform = parsePlatform(await runScript(host, PLATFORM_PROBE, isInteractive()));
  using release = await unpackRelease(platform, from);
  log.info(`Sending the ${platform} build to ${host}.`);
  return await sendRelease(host, release.path, ["install", ...words], {
    ...passingStreams(),
    onProgress: progressLine(),
  });
}
