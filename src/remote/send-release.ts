// Installs Coppice on a host from this machine. The host needs sh and tar, and no network but this connection.
import { statSync } from "node:fs";
import { join } from "node:path";
import { failed, WtError } from "../platform/errors.ts";
import { listFolder } from "../platform/files.ts";
import { childEnvironment, lastLine, run } from "../platform/process.ts";
import { type Streams, streamLine } from "./call.ts";
import { requestLine } from "./protocol.ts";
import { SSH_FAILED, sshCommand, unreachable } from "./ssh.ts";

/**
 * Unpacks its input and hands over to the `wt` in it, so a cut transfer changes nothing. The folder is in the home,
 * since /tmp may be small or forbid running programs. With no quote, backslash or `!`, every login shell reads it alike.
 */
const UNPACK_AND_RUN = [
  'd=$(mktemp -d "$HOME/.coppice-install.XXXXXX") || exit',
  'clean() { rm -rf "$d"; }',
  "trap clean EXIT",
  "trap exit HUP PIPE TERM",
  'tar -xo -f - -C "$d" && "$d/bin/wt" "$@"',
].join("; ");

type Sending = Omit<Streams, "input"> & { onProgress(sentBytes: number, totalBytes: number): void };

/** What a script prints on the host, whichever shell the user has there. */
export async function runScript(host: string, script: string, prompts: boolean): Promise<string> {
  const { code, stdout, stderr } = await run(sshCommand(host, "sh", { prompts }), { input: `echo; ${script}\n` });
  if (code === SSH_FAILED) throw unreachable(host, stderr);
  return stdout;
}

/** Sends an unpacked release, and runs its own `wt` with `argv`. Returns that command's exit code. */
export async function sendRelease(host: string, folder: string, argv: string[], sending: Sending): Promise<number> {
  const total = listFolder(join(folder, "bin")).reduce(
    (sum, name) => sum + statSync(join(folder, "bin", name)).size,
    0,
  );
  // The variable keeps macOS's tar from adding a `._` file for each one.
  const tar = Bun.spawn(["tar", "-C", folder, "-chf", "-", "bin", "home"], {
    env: childEnvironment({ COPYFILE_DISABLE: "1" }),
    stdio: ["ignore", "pipe", "pipe"],
  });
  async function* counted(): AsyncGenerator<Uint8Array> {
    let sent = 0;
    for await (const chunk of tar.stdout) {
      yield chunk;
      sent += chunk.length;
      sending.onProgress(Math.min(sent, total), total);
    }
    if ((await tar.exited) !== 0) {
      throw failed("pack-failed", `Could not pack the release: ${lastLine(await tar.stderr.text())}`, "Run: wt doctor");
    }
  }
  const { line } = requestLine(host, { argv, repo: null }, `sh -c '${UNPACK_AND_RUN}' sh`);
  try {
    return await streamLine(host, line, counted(), sending);
  } catch (error) {
    if (!(error instanceof WtError) || error.details.code !== "not-installed") throw error;
    const room = `It needs tar, and ${Math.ceil((2 * total) / 1e6)} MB free in the home folder.`;
    throw failed("install-failed", error.message, `Nothing there was changed. ${room}`);
  } finally {
    tar.kill();
  }
}
