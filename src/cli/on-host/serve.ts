// The host's end of `wt -H`: `wt --serve <protocol> <alias> <request>`.

import { join } from "node:path";
import { hasCode } from "../../platform/errors.ts";
import { homeDir } from "../../platform/paths.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { checkProtocol, GREETING, type HostRequest } from "../../remote/protocol.ts";
import { goToRepo, readRequest, saveSentFiles } from "../../remote/receive.ts";
import { checkedHost } from "../../remote/ssh.ts";
import { type Command, resolveCommand } from "../kit/command.ts";
import { dispatch } from "../kit/dispatch.ts";
import { log, rewordRemarks, write } from "../kit/output.ts";
import { adviceVia } from "./advice.ts";

export async function serve(wt: Command, [protocol = "", host = "", word = ""]: string[]): Promise<number> {
  if (!isTerminal(1)) write(1, GREETING);
  checkProtocol(protocol, host);
  const request = readRequest(word);
  actAsHost(host);
  const argv = request.argv[0] === "--version" ? ["version"] : request.argv;
  if (await needsLogin(wt, argv)) {
    for (const text of await (await import("../../remote/login.ts")).adoptLoginEnvironment()) log.warn(text);
  }
  const problem = goToRepo(request, host);
  using sent = saveSentFiles({ ...request, argv });
  rewordRemarks(sent.asTyped);
  try {
    return await dispatch(wt, "wt", sent.argv);
  } catch (error) {
    throw problem && hasCode(error, "no-repo") ? problem : error;
  }
}

/** Whether the command needs the PATH and keys that only a login has. Help and a mistyped command do not. */
async function needsLogin(wt: Command, argv: HostRequest["argv"]): Promise<boolean> {
  const words = argv.filter((word) => typeof word === "string");
  const resolved = await resolveCommand(wt, "wt", words).catch(() => null);
  return resolved?.found.run !== undefined && !resolved.found.skipsLogin;
}

/** From here on this machine is a VM that the person knows by this alias. */
export function actAsHost(host: string): void {
  process.env.WT_HOST = checkedHost(host);
  process.env.PATH = `${process.env.PATH}:${join(homeDir(), ".local/bin")}`;
  rewordRemarks((message) => adviceVia(host, message));
}
