// Codex skips, without a word, every hook whose hash is not in its settings. Only its app server knows the hashes.
import { createInterface } from "node:readline";
import { execa } from "execa";
import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { validate } from "../../platform/validate.ts";
import { VERSION } from "../../platform/version.ts";
import type { AgentCli } from "../../setup/plugin/agent-cli.ts";
import { pluginHooks } from "../../setup/plugin/hooks.ts";
import { PLUGIN_ID } from "../../setup/plugin/host.ts";
import { TRUST_TABLE } from "../../setup/plugin/settings/file.ts";
import { type Entry, valueAt } from "../../setup/plugin/settings/format.ts";

const CodexHook = v.object({
  key: v.string(),
  command: v.nullish(v.string()),
  pluginId: v.nullish(v.string()),
  enabled: v.boolean(),
  currentHash: v.string(),
  trustStatus: v.string(),
});
export type CodexHook = v.InferOutput<typeof CodexHook>;

const LIST_ID = 2;
const ListReply = v.pipe(v.string(), v.parseJson(), v.looseObject({ id: v.literal(LIST_ID) }));
const Listing = v.object({ result: v.object({ data: v.array(v.object({ hooks: v.array(CodexHook) })) }) });

/** The hooks that Codex has loaded from our plugin and whose commands are this binary's. */
export async function ourCodexHooks(cli: AgentCli): Promise<CodexHook[]> {
  const commands = new Set<unknown>(pluginHooks("codex").map(({ command }) => command));
  return (await listHooks(cli)).filter(({ pluginId, command }) => pluginId === PLUGIN_ID && commands.has(command));
}

export function willRun({ enabled, trustStatus }: CodexHook): boolean {
  return enabled && trustStatus === "trusted";
}

/** A plugin's hook has two hashes, joined by a slash: its own, and that of all the plugin's files. */
export function trustEntry({ key, currentHash }: CodexHook): Entry {
  const [own, content] = currentHash.split("/");
  return {
    path: [...TRUST_TABLE, key],
    value: { trusted_hash: own, ...(content && { trusted_content_hash: content }) },
  };
}

/** Whether the person trusted this very hook before other files of the plugin changed. */
export function wasTrusted(hook: CodexHook, entries: Entry[]): boolean {
  const { path, value: wanted } = trustEntry(hook);
  const given = entries.find((entry) => Bun.deepEquals(entry.path, path))?.value;
  return hook.enabled && valueAt(given, ["trusted_hash"]) === valueAt(wanted, ["trusted_hash"]);
}

async function listHooks({ program, env }: AgentCli): Promise<CodexHook[]> {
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
        return validate(Listing, reply.output, "Codex's list of hooks").result.data.flatMap(({ hooks }) => hooks);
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
