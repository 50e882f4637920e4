// The host's end of `wt -H`: `wt --serve <protocol> <alias> <request>`.

import { join } from "node:path";
import { locate, mainCheckout } from "../../git/repo.ts";
import { asWtError, failed, type WtError } from "../../platform/errors.ts";
import { homeDir } from "../../platform/paths.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { checkProtocol, GREETING, namesRepo, type Request } from "../../remote/protocol.ts";
import { readRequest, saveSentFiles } from "../../remote/receive.ts";
import { checkedHost } from "../../remote/ssh.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import type { Command } from "../kit/command.ts";
import { dispatch } from "../kit/dispatch.ts";
import { log, rewordRemarks, write } from "../kit/output.ts";
import { adviceVia } from "./advice.ts";

/** These start none of the user's programs, and so are spared the second or two that a login can take. */
const ONLY_READS = [
  /^(list|show|read|path|repos|diff|conflicts|status|version|help|mail|memory)( |$)/,
  /^(job|task|agent|lock|session|daemon) (list|show|events|watch|status|logs)( |$)/,
  /^goal import$/,
  /^remote (describe|tasks|end|upload-pack)( |$)/,
];

export async function serve(wt: Command, [protocol = "", host = "", word = ""]: string[]): Promise<number> {
  if (!isTerminal(1)) write(1, GREETING);
  checkProtocol(protocol, host);
  const request = readRequest(word);
  actAsHost(host);
  if (!ONLY_READS.some((pattern) => pattern.test(request.argv.slice(0, 2).join(" ")))) {
    for (const text of await (await import("../../remote/login.ts")).adoptLoginEnvironment()) log.warn(text);
  }
  const problem = goToRepo(request, host);
  using sent = saveSentFiles(request);
  rewordRemarks(sent.asTyped);
  try {
    return await dispatch(wt, "wt", sent.argv[0] === "--version" ? ["version"] : sent.argv);
  } catch (error) {
    throw problem && asWtError(error).details.code === "no-repo" ? problem : error;
  }
}

/** From here on this machine is a VM that the person knows by this alias. */
export function actAsHost(host: string): void {
  process.env.WT_HOST = checkedHost(host);
  process.env.PATH = `${process.env.PATH}:${join(homeDir(), ".local/bin")}`;
  rewordRemarks((message) => adviceVia(host, message));
}

/** Returns what to say if the command turns out to need a repo; null when it is in one, or names its own. */
function goToRepo({ repo: name, argv }: Request, host: string): WtError | null {
  // A home folder that is itself a repository, of dotfiles say, must not be taken for the one that was meant.
  process.chdir(locate(homeDir()) ? "/" : homeDir());
  const noRepo = (cause: string): WtError => failed("no-repo", cause, "Pass --repo with one from: wt repos");
  if (name === null) return namesRepo(argv) ? null : noRepo(`You are in no repository, so name one of ${host}'s.`);
  try {
    process.chdir(mainCheckout(resolveRepo(name)));
    return null;
  } catch (thrown) {
    const error = asWtError(thrown);
    return error.details.code === "no-repo" ? noRepo(`${host} has no repository named "${name}".`) : error;
  }
}
