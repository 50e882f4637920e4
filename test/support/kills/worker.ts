// A person with three task names of their own. They edit only those tasks, but also land, remove and prune the others'.
import { appendFileSync } from "node:fs";
import { signalProcess } from "../../../src/platform/process.ts";
import type { Result } from "../lab.ts";
import { refillers } from "../spares.ts";
import type { Kill, Trial } from "./trial.ts";

const KILL_SHARE = 0.75;
const RESOLVE = `for attempt in $(seq 50); do
  git diff --name-only --diff-filter=U | while read -r file; do
    grep -Ev '^(<{7}|={7}|>{7})' "$file" >"$file.resolved"; mv "$file.resolved" "$file"; git add "$file"
  done
  GIT_EDITOR=true git "$1" --continue && echo ended && exit
  test -n "$(git ls-files --unmerged)" || exit 1
done`;

/** The seed fixes each worker's stream of choices. The machine's timing decides the rest. */
export async function work(trial: Trial, seed: number, { workers, steps }: { workers: number; steps: number }) {
  const everyName = Array.from({ length: workers }, (_, n) => ["a", "b", "c"].map((letter) => `w${n}${letter}`));
  await Promise.all(
    everyName.map(async (_, n) => {
      const worker = new Worker(trial, `${seed}/${n}`, `w${n}`, everyName.flat());
      for (let step = 0; step < steps; step++) await worker.step();
    }),
  );
}

export class Worker {
  #draws = 0;
  readonly names: string[];

  constructor(
    readonly trial: Trial,
    readonly seed: string,
    readonly prefix: string,
    readonly everyName: string[],
  ) {
    this.names = everyName.filter((name) => name.startsWith(prefix));
  }

  async step() {
    const { trial } = this;
    const name = this.pick(this.names);
    const free = this.names.filter((each) => !trial.idOf(each));
    const live = this.names.filter((each) => trial.idOf(each));
    const kept = trial.kept().filter((each) => each.name.startsWith(this.prefix));
    if (free.includes(name)) {
      if (kept.length > 0 && this.chance(0.45)) {
        const old = this.pick(kept);
        return await this.run(old.name === name ? ["restore", name] : ["restore", old.id, "--as", name]);
      }
      const base = live.length > 0 && this.chance(0.35) ? ["--base", this.pick(live)] : [];
      if (base.length > 0) trial.stacked.add(this.prefix);
      if (trial.hasSpares) await this.meddleWithSpares();
      const made = await this.run(["new", name, "--no-row", ...base]);
      if (made?.code === 0 && trial.hasSpares) {
        trial.tally.spares += Number(JSON.parse(made.stdout).spare);
        const removed = () => trial.isChanging(name) || !trial.idOf(name);
        if (!trial.folder(name).exists("node_modules/lib/package-lock.json") && !removed())
          trial.fault(`repair: ${name} lacks its packages`);
      }
      await this.write(name);
      return await this.write(name);
    }
    if (trial.isStopped(name) && this.chance(0.7)) return await this.resolve(name);
    const other = this.pick(this.everyName);
    const actions: [weight: number, act: () => unknown][] = [
      [6, () => this.write(name)],
      [6, () => this.land(name)],
      [5, () => this.run(["sync", name, ...this.pick([[], ["--merge"]])])],
      [2, () => this.run(["rm", name, ...this.pick([[], ["--force"], ["--force"]])])],
      [2, () => this.run(["set", name, "--name", this.pick(free.length > 0 ? free : live)])],
      [1, () => this.run(["prune"])],
      [1, () => this.run(["rm", other, "--force"])],
      // Landing a stacked task writes to its parent's files, which their owner may be editing.
      [1, () => trial.stacked.has(other.slice(0, -1)) || this.land(other)],
      [1, () => this.writeInMainCheckout()],
    ];
    await this.pick(actions.flatMap(([weight, act]) => Array<typeof act>(weight).fill(act)))();
  }

  /** After a kill, the same command is usually typed again. */
  async run(args: string[]): Promise<Result | null> {
    for (;;) {
      const aimed = this.chance(0.5);
      const kill: Kill = { after: (aimed ? 0.35 : 1.1) * this.random(), aimed, group: this.chance(0.5) };
      const result = await this.trial.wt([...args, "--json"], this.chance(KILL_SHARE) ? kill : undefined);
      if (result || this.chance(0.25)) return result;
    }
  }

  /** Kills a refill in the background, or waits for the spares, with a command that may be killed too. */
  async meddleWithSpares() {
    if (this.chance(0.75)) return await this.run(["prepare", "--spares"]);
    for (const pid of await refillers(this.trial.repo)) signalProcess(pid, "SIGKILL");
  }

  async land(name: string) {
    const { trial } = this;
    // Another's name may come to mean another task at any time.
    const id = this.names.includes(name) && !trial.isChanging(this.prefix) ? trial.idOf(name) : null;
    const lines = trial.lines.filter((line) => line.task === id && line.committed).map(({ text }) => text);
    const method = this.pick(["squash", "merge", "rebase"]);
    const result = await this.run([
      "land",
      name,
      "--method",
      method,
      "--verify",
      "sh check.sh",
      ...(this.chance(0.2) ? ["--keep"] : []),
    ]);
    const [{ outcome, base, commit, reasons } = {} as any] = result?.stdout.startsWith("[")
      ? JSON.parse(result.stdout)
      : [];
    if (outcome === "landed") {
      trial.tally.landings++;
      trial.claims.push({ name, base, commit, lines });
    }
    if (outcome === "empty" && base === "main")
      trial.claims.push({ name, base, commit: await trial.repo.git("rev-parse", base), lines });
    if (id && /conflict/.test(reasons?.join())) await this.run(["sync", name]);
  }

  async write(name: string, file = this.pickFile(name), commits = file !== ".env" && this.chance(0.9)) {
    const { trial } = this;
    const task = await this.enter(name);
    if (!task || trial.isStopped(name)) return;
    const text = this.newText();
    const script = 'echo "$1" >>"$2" && echo written && $3 && git add -A && git commit -qm "$1" && echo committed';
    const said = await this.shell(name, script, text, file, String(commits));
    if (!said.includes("written\n")) return;
    trial.tally.lines++;
    trial.lines.push({ text, file, task, committed: false });
    if (!said.includes("committed\n")) return;
    for (const line of trial.lines) if (line.task === task && line.file !== ".env") line.committed = true;
  }

  writeInMainCheckout() {
    const [text, file] = [this.newText(), this.pick(["README.md", "scratch.txt", ".env"])];
    appendFileSync(this.trial.repo.file(file), `${text}\n`);
    this.trial.tally.lines++;
    this.trial.lines.push({ text, file, task: "main", committed: false });
  }

  /** Keeps both sides, or gives up. */
  async resolve(name: string) {
    const task = await this.enter(name);
    const operation = task && this.trial.isStopped(name);
    if (!operation) return;
    this.trial.tally.conflicts++;
    const said = await this.shell(name, this.chance(0.8) ? RESOLVE : 'git "$1" --abort && echo ended', operation);
    if (!said.endsWith("ended\n")) this.trial.leftOpen.add(task);
  }

  /** As `cd "$(wt path <name>)"`. Returns the task's id. */
  private async enter(name: string) {
    const { trial } = this;
    if (!trial.idOf(name)) return null;
    const found = await trial.wt(["path", name, "--json"]);
    return found?.code === 0 && !trial.isChanging(this.prefix) ? trial.idOf(name) : null;
  }

  /** Somebody else may remove the task at any point of this. */
  private async shell(name: string, script: string, ...args: string[]) {
    const { trial } = this;
    const argv = ["sh", "-c", `cd "$0" && { ${script}\n}`, trial.folder(name).path, ...args];
    trial.note(`in ${name} (${trial.idOf(name)}): ${args.join(" ")}`);
    const { code, stdout, stderr } = await trial.repo.run(argv, { env: { GIT_CEILING_DIRECTORIES: trial.repo.path } });
    trial.note(`in ${name}: exited ${code} ${code === 0 ? "" : JSON.stringify(stdout + stderr)}`);
    return stdout;
  }

  private pickFile(name: string) {
    const source = Math.floor(this.random() * 12);
    const rare = ["broken", `left-${source % 2}`, `right-${source % 2}`, ".env", ".env"];
    const usual = [
      `${name}.txt`,
      "shared.txt",
      `src/part${source % 3}/file${source}.txt`,
      `new-${this.prefix}-${this.#draws}.txt`,
    ];
    return this.pick(this.chance(0.2) ? rare : usual);
  }

  private newText() {
    return `line-${this.prefix}-${this.#draws++}`;
  }

  private random() {
    return Number(Bun.hash(`${this.seed}:${this.#draws++}`) >> 11n) / 2 ** 53;
  }

  private chance(share: number) {
    return this.random() < share;
  }

  private pick<T>(choices: T[]) {
    return choices[Math.floor(this.random() * choices.length)]!;
  }
}
