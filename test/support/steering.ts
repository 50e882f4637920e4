// A real agent in its row, to be steered.
import { installAgents } from "./agents.ts";
import { type Lab, type Place, until } from "./lab.ts";

export const AGENTS = ["claude", "codex"];

/** A shell command, as each agent calls one. With `asks`, it needs the person's leave. */
export function shellStep(agent: string, command: string, asks = false) {
  if (agent === "claude") return { tool: "Bash", input: { command } };
  const leave = asks ? { sandbox_permissions: "require_escalated", justification: "It is needed" } : {};
  const call = { cmd: command, login: false, yield_time_ms: 30_000, ...leave };
  return { tool: "exec", input: `text(await tools.exec_command(${JSON.stringify(call)}))` };
}

export async function setUpSteering(lab: Lab, { hooks = true, trusted = true, settings = {} } = {}) {
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: trusted ? [repo] : [], codexModel: "gpt-6.2-sol" });
  const claude = ["--permission-mode=default", "--allowedTools=Bash(sleep *),Bash(wt *)"];
  lab.settings({ agent_args: { claude }, ...settings });
  if (hooks) await lab.ok(["wt", "plugin", "install", "--trust-hooks"]);
  return { repo, model };
}

/** Waits until `wt list` gives the task this reason, and returns its line. */
export function reasonIs(repo: Place, name: string, reason: RegExp) {
  let line;
  return until(
    async () => `${reason}, not ${JSON.stringify(line)}\n${(await repo.wt("read", name, "--screen")).stdout}`,
    async () => {
      line = (await repo.json("list")).find((one) => one.name === name);
      return reason.test(line.reason) && line;
    },
  );
}
