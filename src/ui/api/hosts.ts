// `wt list --hosts` and `wt move`, from the page.

import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { distinctHosts, hostAliases } from "../../remote/hosts.ts";
import { readMachine } from "../../remote/inventory.ts";
import type { HostView, Input, Output } from "../protocol.ts";
import { runCommand } from "./command.ts";
import { type Context, changedSince, taskAt } from "./context.ts";

export async function hostViews(): Promise<HostView[]> {
  return Promise.all((await distinctHosts()).map(viewOf));
}

/** A host that is null is this machine. */
export async function move({ from, to, clone, ...key }: Input<"move">, context: Context): Promise<Output<"move">> {
  const stranger = [from, to].find((host) => host !== null && !hostAliases().includes(host));
  if (stranger !== undefined) throw failed("no-host", `Your ssh config has no host ${stranger}.`, "Reload the page.");
  const task = from === null ? taskAt(key, context) : (await viewOf(from)).tasks.find(({ id }) => id === key.id);
  if (!task) throw changedSince(`The list of ${from}`);
  const line = {
    words: from === null ? ["move"] : ["-H", from, "move"],
    flags: { repo: key.repo, clone },
    operands: [task.name, to ?? "local"],
  };
  const { remarks } = await runCommand(line, v.array(v.unknown()), context);
  return { remarks };
}

async function viewOf(host: string): Promise<HostView> {
  const { reason: problem, tasks } = await readMachine(host, false);
  return {
    host,
    problem,
    // A host of the first release gives no id and no status.
    tasks: tasks.map(({ id, repo, name, status, agent_state, reason = "" }) => ({
      ...{ repo, name, reason },
      id: typeof id === "string" ? id : null,
      status: status ?? agent_state ?? "",
    })),
  };
}
