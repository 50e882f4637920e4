// How the system's ssh is called. The user's own config decides all that is not set here.
import { join } from "node:path";
import { failed, usage, type WtError } from "../platform/errors.ts";
import { accessSync, existsSync, loadFs, mkdirSync, modifiedAt, readFileSync } from "../platform/lazy-fs.ts";
import { homeDir, stateDir } from "../platform/paths.ts";
import { lastLine } from "../platform/process.ts";
import { HOST_ALIAS } from "../platform/ssh-alias.ts";

/** ssh's own exit code, as opposed to the command's. */
export const SSH_FAILED = 255;

/** For asking many hosts side by side. */
export const SURVEY = { connectSeconds: 5, timeoutMs: 20_000 } as const;

/** A socket's path holds 104 bytes on macOS, and ssh adds 17 while it makes one. */
const LONGEST_SOCKET = 86;

export type SshOptions = {
  /** ssh may ask for a passphrase, or about a new host key. */
  prompts?: boolean;
  /** The command gets a terminal. */
  terminal?: boolean;
  /** For a row, which would hold one of the shared connection's ten sessions for days. */
  ownConnection?: boolean;
  connectSeconds?: number;
};

export function checkedHost(alias: string): string {
  if (HOST_ALIAS.test(alias)) return alias;
  throw usage(
    "bad-host",
    `"${alias}" is not an ssh alias.`,
    "Give the host a Host entry in ~/.ssh/config, and use that name.",
  );
}

/** The whole command that runs `line` in the host's login shell. */
export function sshCommand(host: string, line: string, options: SshOptions = {}): string[] {
  return [...sshProgram(host, options), "--", host, line];
}

function sshProgram(host: string, options: SshOptions): string[] {
  const socket = options.ownConnection ? null : controlSocket(host);
  const settings = [
    `ConnectTimeout=${options.connectSeconds ?? 15}`,
    // A connection that died while the laptop slept is given up within 16 s, which leaves a survey time for a new one.
    "ServerAliveInterval=4",
    "ServerAliveCountMax=3",
    "RemoteCommand=none",
    "LogLevel=ERROR",
    ...(options.prompts ? [] : ["BatchMode=yes"]),
    // The shared connection lingers, and must not keep the ports that the user's own ssh forwards.
    ...(socket ? ["ControlMaster=auto", "ControlPersist=10m", "ClearAllForwardings=yes"] : []),
  ];
  const path = socket?.replaceAll("%", "%%") ?? "none";
  return ["ssh", options.terminal ? "-tt" : "-T", "-S", path, ...settings.flatMap((setting) => ["-o", setting])];
}

export function unreachable(host: string, stderr: string): WtError {
  const reason = lastLine(stderr)
    .replace(/^ssh: /, "")
    .replace(/\.$/, "");
  return failed(
    "unreachable",
    `Could not reach ${host}${reason && `: ${reason}`}.`,
    `Check that this works: ssh ${host}`,
  );
}

/** Null where no socket can be made; each command then connects by itself. */
function controlSocket(host: string): string | null {
  const folder = join(stateDir(), "ssh");
  // After an edit to the config, the alias may mean another machine.
  const socket = join(folder, Bun.hash(`${host} ${configTimes()}`).toString(36));
  if (existsSync(socket)) return socket;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, loadFs().constants.W_OK);
  } catch {
    return null;
  }
  return Buffer.byteLength(socket) <= LONGEST_SOCKET ? socket : null;
}

/** When the user's config, and each file that it includes, was last edited. The parser loads only where there are such. */
function configTimes(): (number | null)[] {
  const config = join(homeDir(), ".ssh/config");
  try {
    if (!/^\s*include/im.test(readFileSync(config, "utf8"))) return [modifiedAt(config)];
    const { sshConfigFiles }: typeof import("../platform/ssh-hosts.ts") = require("../platform/ssh-hosts.ts");
    return sshConfigFiles(config).map(modifiedAt);
  } catch {
    // Whether a config that cannot be read is an obstacle is for ssh to say.
    return [modifiedAt(config)];
  }
}
