// Codex skips, without a word, every hook whose hash is not in its settings. Only its app server knows the hashes.

import { createInterface } from "node:readline";
import { execa } from "execa";
import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { validate } from "../../platform/validate.ts";
import { VERSION } from "../../platform/version.ts";
import type { AgentCli, LoadedHook } from "../plugin-host.ts";

const CodexHook = v.object({
  key: v.string(),
  command: v.nullish(v.string()),
  pluginId: v.nullish(v.string()),
  enabled: v.boolean(),
  currentHash: v.string(),
  trustStatus: v.string(),
});
type CodexHook = v.InferOutput<typeof CodexHook>;

const LIST_ID = 2;
const ListReply = v.pipe(v.string(), v.parseJson(), v.looseObject({ id: v.literal(LIST_ID) }));
const Listing = v.object({ result: v.object({ data: v.array(v.object({ hooks: v.array(CodexHook) })) }) });

export async function listHooks({ program, env }: AgentCli): Promise<LoadedHook[]> {
  const server = execa(program, ["app-server"], {
    cwd: "/",
    env,
    stderr: "ignore",
    buffer: false,
    reject: false,
    timeout: 60_000,
  });
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "coppice", version: VERSION } } },
    { method: "initialized" },
    { id: LIST_ID, method: "hooks/list", params: { cwds: ["/"] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      const reply = v.safeParse(ListReply, line);
      if (reply.success)
        return validate(Listing, reply.output, "Codex's list of hooks").result.data.flatMap(({ hooks }) =>
          hooks.map(loadedHook),
        );
    }
  } finally {
    server.stdin.end();
    server.kill();
    await server;
  }
  throw failed(
    "agent-failed",
    "codex app-server did not list its hooks.",
    "Check that codex starts, then run this again.",
  );
}

/** A plugin's hook has two hashes, joined by a slash: its own, and that of all the plugin's files. */
function loadedHook({ key, command, pluginId, enabled, currentHash, trustStatus }: CodexHook): LoadedHook {
  const [own, content] = currentHash.split("/");
  const grant = { trusted_hash: own, ...(content && { trusted_content_hash: content }) };
  return {
    key,
    command: command ?? null,
    plugin: pluginId ?? null,
    enabled,
    trusted: trustStatus === "trusted",
    grant,
  };
}
