// Installs Coppice on a host from this machine. The host needs sh, tar and gzip, and no network but this connection.
import { failed, hasCode } from "../platform/errors.ts";
import { run } from "../platform/process.ts";
import { type HostStreams, streamLine } from "./call.ts";
import { JOIN_SCRIPT, packParcel } from "./parcel.ts";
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
  `tar -xzo -f - -C "$d" && (cd "$d" && sh ${JOIN_SCRIPT}) && "$d/bin/wt" "$@"`,
  // 127 would read as "not installed", and hide which program was missing.
  "code=$?",
  "exit $((code == 127 ? 1 : code))",
].join("; ");

const CHUNK_BYTES = 256 * 1024;

type Sending = Omit<HostStreams, "input"> & { onProgress(sentBytes: number, totalBytes: number): void };

/** What a script prints on the host, whichever shell the user has there. */
export async function runScript(host: string, script: string, prompts: boolean): Promise<string> {
  const { code, stdout, stderr } = await run(sshCommand(host, "sh", { prompts }), { input: `echo; ${script}\n` });
  if (code === SSH_FAILED) throw unreachable(host, stderr);
  return stdout;
}

/** Sends an unpacked release, and runs its own `wt` with `argv`. Returns that command's exit code. */
export async function sendRelease(host: string, folder: string, argv: string[], sending: Sending): Promise<number> {
  const { archive, releaseBytes } = await packParcel(folder);
  function* counted(): Generator<Uint8Array> {
    for (let sent = 0; sent < archive.length; sent += CHUNK_BYTES) {
      yield archive.subarray(sent, sent + CHUNK_BYTES);
      sending.onProgress(Math.min(sent + CHUNK_BYTES, archive.length), archive.length);
    }
  }
  const line = requestLine(host, { argv, repo: null }, `sh -c '${UNPACK_AND_RUN}' sh`);
  try {
    return await streamLine(host, line, counted(), sending);
  } catch (error) {
    if (!hasCode(error, "not-installed")) throw error;
    const room = `It needs tar, gzip, and ${Math.ceil((2 * releaseBytes) / 1e6)} MB free in the home folder.`;
    throw failed("install-failed", error.message, `Nothing there was changed. ${room}`);
  }
}
