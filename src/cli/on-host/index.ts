// `wt -H <host> <command>`. Most commands run there unchanged; those that have a part to play here are in menu.ts.

import { usage } from "../../platform/errors.ts";
import { checkedHost } from "../../remote/ssh.ts";
import { asksForJson } from "../kit/arguments.ts";
import type { Command } from "../kit/command.ts";
import { dispatch } from "../kit/dispatch.ts";
import { oweDocument, write } from "../kit/output.ts";
import { forward, HostFailure } from "./forward.ts";
import { hostMenu, isOnHostMenu } from "./menu.ts";

/** These act on the caller's own terminal, folder or agent session. */
const ONLY_HERE = ["cd", "current", "hook", "hosts", "mcp", "shell-init", "statusline", "ui"];

/** `argv` starts with the flag that names the host. */
export async function runOnHost(wt: Command, [flag = "", ...others]: string[]): Promise<number> {
  oweDocument(asksForJson(others));
  const inline = /^(?:--host=|-H=?)(.+)/s.exec(flag)?.[1];
  const [alias, ...argv] = inline === undefined ? others : [inline, ...others];
  if (alias === undefined) throw usage("missing-value", `${flag} needs a host.`, "See the hosts with: wt hosts");
  const host = checkedHost(alias);
  const [first = "-h", second] = argv;
  if (ONLY_HERE.includes(first)) {
    throw usage(
      "only-here",
      `wt ${first} works only on the machine it is typed on.`,
      `Leave out -H, or log in: ssh ${host}`,
    );
  }
  if (first === "task" && second === undefined) return (await import("../task-picker.ts")).pickTask(host);
  try {
    const named = first === "help" ? (second ?? "-h") : first;
    const runsHere = isOnHostMenu(named) || named === "-h" || named === "--help";
    return await (runsHere ? dispatch(hostMenu(host), `wt -H ${host}`, argv) : forward(wt, host, argv));
  } catch (error) {
    if (!(error instanceof HostFailure)) throw error;
    if (asksForJson(argv)) write(1, error.output);
    return error.exitCode;
  }
}
