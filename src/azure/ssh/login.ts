// Asks the real ssh whether a block works.
import { failed, type WtError } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { lastLine, run } from "../../platform/process.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { firstLine } from "../../platform/text.ts";
import { type Endpoint, isRunning, SSH_PORT, stateAdvice } from "../endpoint.ts";

const TIMEOUT_MS = 60_000;
const LOGIN_OPTIONS = [
  "BatchMode=yes",
  "ConnectTimeout=15",
  "StrictHostKeyChecking=accept-new",
  // A shared connection may still lead to the instance's old address.
  "ControlPath=none",
  // The user's settings for every host must not fail a plain command.
  "ClearAllForwardings=yes",
  "RemoteCommand=none",
  "RequestTTY=no",
];

export type LoginTarget = Endpoint & { name: string; state: string; identity_file: string; config: string };
export type Login = { user: string; hostname: string };
/** As `ssh -G` prints them. */
type Destination = { hostname: string; port: string; user: string };

/** Where ssh would connect. Fails when ssh cannot read the config. */
export async function resolveHost(config: string, name: string): Promise<Destination> {
  const { code, stdout, stderr } = await run(["ssh", "-F", config, "-G", "-T", name], { timeoutMs: TIMEOUT_MS });
  if (code !== 0) {
    const message = `ssh cannot read ${withTilde(config)}: ${firstLine(stderr)}`;
    throw failed("bad-ssh-config", message, "Correct it and run the command again.");
  }
  const option = (key: keyof Destination): string => new RegExp(`^${key} (.*)`, "m").exec(stdout)?.[1] ?? "";
  return { hostname: option("hostname"), port: option("port"), user: option("user") };
}

/** Logs in once, which also records the host key that later batch-mode connections need. A failure is a result. */
export async function tryLogin(target: LoginTarget): Promise<Login | WtError> {
  const { name, state, config } = target;
  const { hostname, port, user } = await resolveHost(config, name);
  if (hostname !== target.address.toLowerCase() || port !== String(target.port) || user !== target.user) {
    const message = `Lines above the block in ${withTilde(config)} send ${name} to ${user}@${hostname}:${port}.`;
    return failed("block-overridden", message, "Move the block above them, then run this again.");
  }
  // A stopped instance's address may be someone else's by now, and their host key must not be recorded.
  if (state === "Stopped") return failed("not-running", `${name} is Stopped.`, stateAdvice(state));
  const options = LOGIN_OPTIONS.flatMap((option) => ["-o", option]);
  const { code, stdout, stderr } = await run(["ssh", "-F", config, ...options, name, "whoami; uname -n"], {
    timeoutMs: TIMEOUT_MS,
  });
  if (code !== 0) return loginFailure(target, stderr);
  // Start-up files may print first.
  const lines = stdout.trim().split("\n");
  return { user: lines.at(-2) ?? user, hostname: lines.at(-1) ?? hostname };
}

export function loginFailure(target: LoginTarget, stderr: string): WtError {
  const { name, state, address, identity_file: key } = target;
  if (stderr.includes("REMOTE HOST IDENTIFICATION HAS CHANGED")) {
    const next = `If the instance was recreated, run ${forgetHostKey(address, target.port)} and then this again.`;
    return failed("host-key-changed", `The host key of ${name} is not the one on record.`, next);
  }
  if (stderr.includes("UNPROTECTED PRIVATE KEY FILE")) {
    const message = `ssh will not use ${withTilde(key)}, because others can read it.`;
    return failed("key-unprotected", message, `Run ${shellLine(["chmod", "600", key])} and then this again.`);
  }
  const message = `Could not log in to ${name}, which is ${state}: ${lastLine(stderr)}`;
  if (!isRunning(state)) return failed("not-running", message, stateAdvice(state));
  if (stderr.includes("Permission denied (")) {
    const next = `If the key has a passphrase, run ${shellLine(["ssh-add", key])} first. Or name another with --identity.`;
    return failed("key-refused", message, next);
  }
  const next = target.private
    ? `${address} is private: join its virtual network first. For another port, use --port.`
    : "If it has only just started, wait a minute and run this again.";
  return failed("unreachable", message, next);
}

/** The command that drops a host from known_hosts, which writes the port only when it is not the usual one. */
export function forgetHostKey(address: string, port: number): string {
  return shellLine(["ssh-keygen", "-R", port === SSH_PORT ? address : `[${address}]:${port}`]);
}
