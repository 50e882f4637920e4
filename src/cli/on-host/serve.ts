// The host's end of `wt -H`: `wt --serve <protocol> <alias> <request>`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { asWtError, failed } from "../../platform/errors.ts";
import { homeDir } from "../../platform/paths.ts";
import { locate, mainCheckout } from "../../platform/repo.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { checkProtocol, GREETING } from "../../remote/protocol.ts";
import { readRequest, saveSentFiles } from "../../remote/receive.ts";
import { checkedHost } from "../../remote/ssh.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { type Command, dispatch } from "../kit/command.ts";
import { log } from "../kit/output.ts";
import { adviceVia } from "./advice.ts";

export async function serve(wt: Command, [protocol = "", host = "", word = ""]: string[]): Promise<number> {
  if (!isTerminal(1)) writeFileSync(1, GREETING);
  checkProtocol(protocol, host);
  const request = readRequest(word);
  actAsHost(host);
  const problem = goToRepo(request.repo, host);
  using sent = saveSentFiles(request);
  try {
    return await dispatch(wt, "wt", sent.argv[0] === "--version" ? ["version"] : sent.argv);
  } catch (error) {
    // Only a command that needs the repo is held up by its absence.
    throw problem && asWtError(error).details.code === "no-repo" ? problem : error;
  }
}

/** From here on this machine is a VM that the person knows by this alias. */
export function actAsHost(host: string): void {
  process.env.WT_HOST = checkedHost(host);
  process.env.PATH = `${process.env.PATH}:${join(homeDir(), ".local/bin")}`;
  const reporters = log.options.reporters;
  log.setReporters([
    {
      log(entry, context) {
        const args = [adviceVia(host, entry.args.join(" "))];
        for (const reporter of reporters) reporter.log({ ...entry, args }, context);
      },
    },
  ]);
}

/** Returns why it could not. */
function goToRepo(name: string | null, host: string): unknown {
  // A home folder that is itself a repository, of dotfiles say, must not be taken for the one that was meant.
  process.chdir(locate(homeDir()) ? "/" : homeDir());
  try {
    if (name !== null) process.chdir(mainCheckout(resolveRepo(name)));
    return null;
  } catch (error) {
    if (asWtError(error).details.code !== "no-repo") return error;
    return failed(
      "no-repo",
      `${host} has no repository named "${name}".`,
      "Clone it there, or pass --repo with one from: wt repos",
    );
  }
}
