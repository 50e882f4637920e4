import { join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { lastLine, run } from "../../platform/process.ts";
import { scratchFolder } from "../../platform/scratch-folder.ts";
import type { AgentCli } from "../../runtimes/plugin-host.ts";
import type { PluginSite } from "./host.ts";
import { readEntries } from "./settings/file.ts";
import type { Setting } from "./settings/format.ts";

/** Runs outside any project, whose settings would colour the answer. */
export async function runCli({ program, env }: AgentCli, args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run([program, ...args], { cwd: "/", env, timeoutMs: 120_000 });
  if (code === 0) return stdout;
  throw failed(
    "agent-failed",
    `${program} ${args.slice(0, 3).join(" ")} failed: ${lastLine(stderr || stdout)}`,
    "Update it, then run this again.",
  );
}

/**
 * Runs `plugin` commands with empty settings, and returns the entries that they wrote there. On the user's own
 * file, both CLIs would rewrite the layout.
 */
export async function runPluginCommands(host: PluginSite, cli: AgentCli, commands: string[][]): Promise<Setting[]> {
  using scratch = scratchFolder();
  const redirected = { ...cli, env: { ...cli.env, ...host.redirect(scratch.path) } };
  for (const args of commands) await runCli(redirected, ["plugin", ...args]);
  return readEntries(host, join(scratch.path, host.settingsFile));
}
