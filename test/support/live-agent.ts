// A process of its own that reports to `wt hook` as an agent does, and runs commands as its agent's shell would.

import { payload } from "./hooks.ts";
import { type Place, until } from "./lab.ts";

const SCRIPT = `for await (const line of console) {
  const { argv, input, env } = JSON.parse(line);
  const { exitCode, stdout, stderr } = Bun.spawnSync(argv, { stdin: Buffer.from(input), env: { ...process.env, ...env } });
  console.log(JSON.stringify({ code: exitCode, stdout: String(stdout), stderr: String(stderr) }));
}`;

export function liveAgent(place: Place, id = crypto.randomUUID()) {
  const child = Bun.spawn([process.execPath, "-e", SCRIPT], {
    cwd: place.path,
    env: place.lab.env,
    stdin: "pipe",
    stdout: "pipe",
  });
  place.lab.defer(() => child.kill("SIGKILL"));
  const reader = child.stdout.getReader();
  const run = async (argv: string[], input = "", env = {}) => {
    child.stdin.write(`${JSON.stringify({ argv, input, env })}\n`);
    await child.stdin.flush();
    return JSON.parse(Buffer.from((await reader.read()).value!).toString());
  };
  return {
    report: (event: string, fields = {}) =>
      run(["wt", "hook", "claude"], payload(place, event, { session_id: id, ...fields })),
    wt: (...args: string[]) => run(["wt", ...args], "", { CLAUDE_CODE_SESSION_ID: id }),
    async die() {
      child.kill("SIGKILL");
      await until("the agent to end", () => child.signalCode);
    },
  };
}
