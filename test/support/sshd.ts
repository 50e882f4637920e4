// A second throwaway machine, reached through a real sshd on loopback.
// OpenSSH takes `~` from the passwd entry, not from HOME, so both ends are told where each of their files is.
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { signalProcess } from "../../src/platform/process.ts";
import { shellLine, shellQuote } from "../../src/platform/shell-quote.ts";
import { Lab, requireProgram, until } from "./lab.ts";

const NOT_ON_A_BARE_VM = /^(node|nodejs|npm|npx|corepack|bun|bunx|ssh|scp|sftp)$/;

/** Puts an `ssh` on the lab's PATH that reads the lab's ~/.ssh alone. A later `-F` still wins. */
export function confineSsh(lab: Lab) {
  const options = [
    `UserKnownHostsFile="${lab.home.file(".ssh/known_hosts")}"`,
    "GlobalKnownHostsFile=/dev/null",
    // Naming any identity stops the search for ~/.ssh/id_*.
    "IdentityFile=none",
  ];
  const ssh = shellLine([requireProgram("ssh"), ...options.flatMap((option) => ["-o", option])]);
  const script = `#!/bin/sh
config=${shellQuote(lab.home.file(".ssh/config"))}
[ -e "$config" ] || config=/dev/null
exec ${ssh} -F "$config" "$@"
`;
  lab.bin.write("ssh", script, 0o755);
}

/** Makes a key pair with no passphrase, and returns the public half. */
export async function makeKey(lab: Lab, path: string, ...flags: string[]) {
  mkdirSync(lab.file(path, ".."), { recursive: true });
  await lab.ok(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "dev", ...flags, "-f", lab.file(path)]);
  return lab.read(`${path}.pub`).trim();
}

/**
 * A lab of its own (HOME, tmux server, `bin`) whose PATH holds no Node, Bun or dist/. Its methods act on it
 * directly; a login gets `env` as it was at `start`, and `env.SHELL` as its login shell. It ends with `client`.
 */
export class Vm extends Lab {
  port = 0;
  user = "";
  #sshd: Bun.Subprocess | undefined;

  constructor(readonly client: Lab) {
    super();
    const system = this.at("system");
    mkdirSync(system.path);
    const programs = ["/usr/bin", "/bin"].flatMap((folder) =>
      readdirSync(folder).map((name) => [name, folder] as const),
    );
    for (const [name, folder] of new Map(programs)) {
      if (!NOT_ON_A_BARE_VM.test(name)) symlinkSync(`${folder}/${name}`, system.file(name));
    }
    this.env.PATH = `${this.bin.path}:${system.path}`;
    // /etc/profile would give a login shell this machine's PATH.
    this.home.write(".profile", `PATH=${shellQuote(this.env.PATH)}\n`);
    confineSsh(client);
    client.defer(async () => {
      await this.stop();
      await this[Symbol.asyncDispose]();
    });
  }

  authorize(publicKey: string) {
    this.#append(this.home.file(".ssh/authorized_keys"), `${publicKey}\n`);
  }

  /** Makes `ssh <alias>` work from the client, with no prompt. Call it after `start`. */
  async register(alias: string) {
    const { home } = this.client;
    const key = home.file(`.ssh/${alias}_key`);
    this.authorize(await makeKey(this.client, key));
    const options = ["HostName 127.0.0.1", `Port ${this.port}`, `User ${this.user}`, `IdentityFile "${key}"`];
    this.#append(home.file(".ssh/config"), `Host ${alias}\n  ${options.join("\n  ")}\n`);
    this.#append(home.file(".ssh/known_hosts"), `[127.0.0.1]:${this.port} ${this.read("sshd/host_key.pub")}`);
  }

  /** After `stop`, it comes back on the same port, with the same key unless `sshd/host_key` was deleted. */
  async start() {
    this.user ||= await this.ok(["id", "-un"]);
    this.port ||= freePort();
    if (!this.exists("sshd/host_key")) await makeKey(this, "sshd/host_key");
    const log = this.write("sshd/log", "");
    const argv = [requireProgram("sshd"), "-D", "-E", log, "-f", this.#writeConfig()];
    const sshd = Bun.spawn(this.#withOwnMounts(argv), { env: this.client.env, stdio: ["ignore", "ignore", "inherit"] });
    this.#sshd = sshd;
    await until("sshd to listen", () => {
      if (sshd.exitCode !== null) throw new Error(`sshd exited ${sshd.exitCode}\n${this.read(log)}`);
      return this.read(log).includes("Server listening");
    });
  }

  /** Cuts every open connection, as a lost network does. The VM's tmux server lives on. */
  async dropConnections() {
    const table = await this.ok(["ps", "-A", "-o", "pid=,ppid=,comm="]);
    const daemons = [...table.matchAll(/^ *(\d+) +(\d+) .*sshd/gm)].map(
      ([, pid, parent]) => [+pid!, +parent!] as const,
    );
    const below = (ancestor?: number): number[] =>
      daemons.flatMap(([pid, parent]) => (parent === ancestor ? [pid, ...below(pid)] : []));
    for (const pid of below(this.#sshd?.pid)) signalProcess(pid, "SIGKILL");
  }

  async stop() {
    await this.dropConnections();
    this.#sshd?.kill("SIGKILL");
    await this.#sshd?.exited;
    this.#sshd = undefined;
  }

  #append(path: string, text: string) {
    this.write(path, (this.exists(path) ? this.read(path) : "") + text, 0o600);
  }

  #writeConfig() {
    const { TERM: _, ...env } = this.env;
    const login = `#!/bin/sh
export ${shellLine(Object.entries(env).map((pair) => pair.join("=")))}
cd "$HOME" || exit
[ -n "\${SSH_ORIGINAL_COMMAND+set}" ] || exec "$SHELL" -l
set -- "$SSH_ORIGINAL_COMMAND"
unset SSH_ORIGINAL_COMMAND
exec "$SHELL" -c "$1"
`;
    const lines = [
      `ListenAddress 127.0.0.1:${this.port}`,
      `HostKey ${this.file("sshd/host_key")}`,
      `AuthorizedKeysFile ${this.home.file(".ssh/authorized_keys")}`,
      // The account's real shell starts the forced command, and must not find its own start-up files.
      `SetEnv HOME=${this.file("sshd")}`,
      `ForceCommand exec ${this.write("sshd/login", login, 0o755)}`,
      "AuthenticationMethods publickey",
      // The default exchange costs a fifth of a second for each login.
      "KexAlgorithms curve25519-sha256",
      "PermitUserRC no",
      "PidFile none",
      "StrictModes no",
    ];
    return this.write("sshd/config", `${lines.join("\n")}\n`);
  }

  /**
   * Root's sshd needs /run/sshd. Anyone else's hands each terminal to the group `tty`, which a user namespace
   * cannot name, unless there is no such group.
   */
  #withOwnMounts(argv: string[]) {
    if (process.platform !== "linux") return argv;
    const asRoot = "mount -n -t tmpfs -o mode=755 tmpfs /run && mkdir /run/sshd && exec";
    const asUser = "mount -n --bind /dev/null /etc/group && exec setpriv --ambient-caps=-all --inh-caps=-all";
    const [flags, prepare] = process.getuid!() === 0 ? [[], asRoot] : [["--map-current-user", "--keep-caps"], asUser];
    return ["unshare", "--mount", ...flags, "sh", "-c", `${prepare} "$@"`, "sh", ...argv];
  }
}

/** A running VM that the lab reaches as `ssh <alias>`. `env` is added to its logins: `{ SHELL: "/usr/bin/fish" }`. */
export async function startVm(lab: Lab, alias = "vm", env: Record<string, string> = {}) {
  const vm = new Vm(lab);
  Object.assign(vm.env, env);
  await vm.start();
  await vm.register(alias);
  return vm;
}

/** A loopback port that nothing listens on. */
export function freePort() {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}
