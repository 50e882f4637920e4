// A throwaway machine for one test: its own HOME, an environment built from empty and a private tmux server.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const CHECKOUT = join(import.meta.dir, "../..");
export const DIST = join(CHECKOUT, "dist");
export const FIXTURES = join(CHECKOUT, "test/fixtures");

type Options = { cwd?: string; env?: Record<string, string | undefined>; input?: string | Uint8Array };
export type Result = { code: number; stdout: string; stderr: string };

export function requireProgram(name: string) {
  const path = Bun.which(name);
  if (!path) throw new Error(`${name} is not installed. Run: sh shell/test.sh`);
  return path;
}

/** Polls until `check` gives something truthy, and returns that. `what` may be a function, called on failure. */
export async function until<T>(
  what: string | (() => string | Promise<string>),
  check: () => T | Promise<T>,
  timeoutMs = 60_000,
) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await Bun.sleep(40)) {
    const value = await check();
    if (value) return value as NonNullable<T>;
  }
  throw new Error(`Timed out waiting for ${typeof what === "string" ? what : await what()}`);
}

/** A folder to run things in. */
export class Place {
  constructor(
    readonly lab: Lab,
    readonly path: string,
  ) {}

  at(...parts: string[]) {
    return new Place(this.lab, this.file(...parts));
  }

  file(...parts: string[]) {
    return parts[0]?.startsWith("/") ? join(...parts) : join(this.path, ...parts);
  }

  exists(name = ".") {
    return existsSync(this.file(name));
  }

  read(name: string) {
    return readFileSync(this.file(name), "utf8");
  }

  write(name: string, content: string | Uint8Array, mode?: number) {
    mkdirSync(dirname(this.file(name)), { recursive: true });
    writeFileSync(this.file(name), content);
    if (mode) chmodSync(this.file(name), mode);
    return this.file(name);
  }

  /** Starts a program that the lab kills at the end if it is still running. */
  spawn(argv: string[], { cwd, env, input }: Options = {}) {
    const child = Bun.spawn(argv, {
      cwd: cwd ?? this.path,
      env: { ...this.lab.env, ...env },
      stdin: input === undefined ? "ignore" : Buffer.from(input),
      stdout: "pipe",
      stderr: "pipe",
    });
    this.lab.defer(() => child.kill("SIGKILL"));
    return child;
  }

  async run(argv: string[], options?: Options): Promise<Result> {
    const child = this.spawn(argv, options);
    const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    this.lab.onResult?.(argv, { code, stdout, stderr });
    return { code, stdout, stderr };
  }

  /** Runs a program that must succeed, and returns its trimmed output. */
  async ok(argv: string[], options?: Options) {
    const { code, stdout, stderr } = await this.run(argv, options);
    if (code !== 0) throw new Error(`${argv.join(" ").slice(0, 300)} exited ${code}\n${stdout}${stderr}`);
    return stdout.trimEnd();
  }

  wt(...args: string[]) {
    return this.run(["wt", ...args]);
  }

  /** Runs a `wt` command that must succeed, with `--json`. */
  async json(...args: string[]) {
    return JSON.parse(await this.ok(["wt", ...args, "--json"]));
  }

  git(...args: string[]) {
    return this.ok(["git", ...args]);
  }

  /** Writes the files, commits everything and returns the commit's id. */
  async commit(files: Record<string, string>, message = "Change files") {
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    await this.git("add", "-A");
    await this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Makes a task with no row, and returns its worktree. */
  async task(name: string, ...flags: string[]) {
    return this.at((await this.json("new", name, "--no-workspace", "--no-fetch", ...flags)).path);
  }
}

export class Lab extends Place {
  readonly home: Place;
  /** First on PATH: link or write a program here. */
  readonly bin: Place;
  readonly env: Record<string, string>;
  onResult?: (argv: string[], result: Result) => void;
  readonly #cleanups: (() => unknown)[] = [];

  constructor() {
    super(null as any, mkdtempSync(join(tmpdir(), "l")));
    Object.assign(this, { lab: this });
    this.home = this.at("home");
    this.bin = this.at("bin");
    for (const folder of ["bin", "tmp"]) mkdirSync(this.file(folder));
    for (const program of ["git", "tmux"]) this.link(program, requireProgram(program));
    this.home.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
    this.env = {
      PATH: [this.bin.path, DIST, "/usr/bin", "/bin"].join(":"),
      HOME: this.home.path,
      TMPDIR: this.file("tmp"),
      TMUX_TMPDIR: this.file("tmp"),
      SHELL: "/bin/sh",
      TERM: "xterm-256color",
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  link(name: string, target: string) {
    symlinkSync(target, this.bin.file(name));
  }

  /** A repository with one commit on main. */
  async repo(name = "shop", files: Record<string, string> = { "README.md": "# Shop\n" }) {
    await this.git("init", "-q", name);
    await this.at(name).commit(files, "Start");
    return this.at(name);
  }

  /** A clone of a bare repository, `<name>-origin.git`, with main pushed. */
  async clone(name = "shop", files?: Record<string, string>) {
    const seed = await this.repo(`${name}-seed`, files);
    await this.git("clone", "-q", "--bare", seed.path, `${name}-origin.git`);
    await this.git("clone", "-q", this.file(`${name}-origin.git`), name);
    return this.at(name);
  }

  settings(values: object) {
    this.home.write(".config/coppice/config.jsonc", JSON.stringify(values));
  }

  tmux(...args: string[]) {
    return this.ok(["tmux", ...args]);
  }

  /** What a tmux target shows, or "" when it is not there. */
  async screen(target: string) {
    return (await this.run(["tmux", "capture-pane", "-p", "-J", "-t", target])).stdout;
  }

  /** Waits for a tmux target to show some text, and fails with what it shows in its place. */
  shows(target: string, wanted: string | RegExp, timeoutMs?: number) {
    const isIn = (screen: string) => (typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen));
    return until(
      async () => `${wanted} in:\n${await this.screen(target)}`,
      async () => isIn(await this.screen(target)),
      timeoutMs,
    );
  }

  /** Presses a key and gives the screen time to change, so that a caller who tries again does not press it twice. */
  async press(target: string, key: string) {
    const before = await this.screen(target);
    await this.tmux("send-keys", "-t", target, key);
    await until("a change", async () => (await this.screen(target)) !== before, 3000).catch(() => {});
    await Bun.sleep(300);
  }

  /** Runs at the end of the test, last in first out. */
  defer(cleanup: () => unknown) {
    this.#cleanups.push(cleanup);
  }

  async [Symbol.asyncDispose]() {
    if (this.exists(`tmp/tmux-${process.getuid!()}`)) await this.run([requireProgram("tmux"), "kill-server"]);
    for (let cleanup = this.#cleanups.pop(); cleanup; cleanup = this.#cleanups.pop()) await cleanup();
    await Bun.spawn(["rm", "-rf", this.path], { stderr: "ignore" }).exited;
  }
}
