// `opencode export` and `opencode import`. An import never removes or replaces a message.

import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { lastLine, run } from "../../platform/process.ts";
import { parseLine } from "../common/lines.ts";
import type { AgentCli } from "../plugin-host.ts";
import type { Runtime } from "../runtime.ts";
import { storedSessions } from "./sessions.ts";

const Message = v.pipe(
  v.object({ info: v.looseObject({ id: v.string() }), parts: v.array(v.looseObject({ messageID: v.string() })) }),
  v.check(({ info, parts }) => parts.every(({ messageID }) => messageID === info.id)),
);
const Exported = v.object({ info: v.looseObject({ id: v.string() }), messages: v.array(Message) });

export const opencodeArchive: Runtime["archive"] = {
  has: (session) => storedSessions().some(({ id }) => id === session),
  async write(cli, session, file, cwd) {
    await runPlainly(cli, ["export", session], cwd, file);
    exportedIn(file, session);
  },
  async read(cli, session, file, cwd) {
    const { info, messages } = exportedIn(file, session);
    // What another machine allowed it does not hold here.
    writeAtomic(file, JSON.stringify({ info: { ...info, permission: undefined }, messages }), { mode: 0o600 });
    await runPlainly(cli, ["import", file], cwd, "/dev/null");
    if (!storedSessions().some(({ id, directory }) => id === session && directory === cwd))
      throw failed("agent-failed", `OpenCode did not take the conversation ${session}.`, "Update it on both sides.");
  },
};

function exportedIn(file: string, session: string): v.InferOutput<typeof Exported> {
  const exported = parseLine(Exported, readRaw(file) ?? "");
  if (exported?.info.id === session) return exported;
  throw failed("invalid", `OpenCode's export is not the conversation ${session}.`, "Update it on both sides.");
}

/** With no plugin or setting of the task's, which may have come from a host. */
async function runPlainly({ program, env }: AgentCli, args: string[], cwd: string, output: string): Promise<void> {
  const { code, stderr } = await run(["/bin/sh", "-c", 'exec "$@" >"$0"', output, program, ...args], {
    cwd,
    env: { ...env, PWD: cwd, OPENCODE_PURE: "1", OPENCODE_DISABLE_PROJECT_CONFIG: "1" },
    timeoutMs: 120_000,
  });
  if (code !== 0)
    throw failed("agent-failed", `opencode ${args[0]} failed: ${lastLine(stderr)}`, "Update it, then run this again.");
}
