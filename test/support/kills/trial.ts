// One repository in which workers write lines and run wt, and the record of what they were told.
import { mkdirSync, watch } from "node:fs";
import { listFolder, readRaw } from "../../../src/platform/files.ts";
import type { Lab, Place, Result } from "../lab.ts";

/** A task fails with the file `broken`. One with `left-N` and one with `right-N` pass alone and fail together. */
const CHECK = `test ! -e broken || exit 1
for left in left-*; do test ! -e "right-\${left#left-}" || exit 1; done
`;
const NOTES = ".git/coppice/pending";
/** It stands where `npm ci` would, and takes a thousandth of the time. */
const DEPENDENCIES = [
  { install: "mkdir -p node_modules/lib && cp package-lock.json node_modules/lib/", lock: "package-lock.json" },
];
/** What wt says only when it has crashed, or has tripped over what a kill left. */
const TROUBLE = /WT_DEBUG|git \S+ failed|\.lock\b|would not move|still unfinished|damaged/;

/** `task` is the id of the task that it was written in. */
export type Line = { text: string; file: string; task: string; committed: boolean };
/** wt said that `base` holds the task at `commit`. `lines` had been committed in the task before it was asked. */
export type Claim = { name: string; base: string; commit: string; lines: string[] };
/**
 * `after` is a share of the time that such a command takes. Most of that is spent reading, so an `aimed` kill counts
 * from the moment at which wt notes that it is about to change something.
 */
export type Kill = { after: number; aimed: boolean; group: boolean };

export class Tally {
  commands = 0;
  lines = 0;
  landings = 0;
  conflicts = 0;
  /** Tasks that were made from a spare. */
  spares = 0;
  /** Changes that a later command said it had finished or undone. */
  recoveries = 0;
  groupKills = 0;
  /** By command. A signal that came after wt had exited is not counted. */
  readonly killsOf: Record<string, number> = {};
  /** How long each command has lately taken. */
  readonly takesMs: Record<string, number> = {};

  get kills() {
    return Object.values(this.killsOf).reduce((sum, count) => sum + count, 0);
  }
}

export class Trial {
  readonly lines: Line[] = [];
  readonly claims: Claim[] = [];
  readonly faults: string[] = [];
  /** Everything that was done, for reading after a fault. */
  readonly log: string[] = [];
  /** The workers that have begun a task on another. */
  readonly stacked = new Set<string>();
  /** The ids of the tasks in which a worker's own git failed while ending a merge or rebase. */
  readonly leftOpen = new Set<string | null>();

  constructor(
    readonly repo: Place,
    readonly tally: Tally,
    readonly hasSpares: boolean,
  ) {}

  static async start(lab: Lab, { tally = new Tally(), spares = false } = {}) {
    const files = { "README.md": "# Shop\n", "shared.txt": "", ".gitignore": ".env\n", "check.sh": CHECK };
    const sources = Array.from({ length: 12 }, (_, n) => [`src/part${n % 3}/file${n}.txt`, `file ${n}\n`]);
    const packages = spares && { ".gitignore": ".env\nnode_modules/\n", "package-lock.json": "{}\n" };
    const repo = await lab.repo("shop", { ...files, ...packages, ...Object.fromEntries(sources) });
    if (spares) lab.settings({ spares: 2, dependencies: DEPENDENCIES });
    mkdirSync(repo.file(NOTES), { recursive: true });
    return new Trial(repo, tally, spares);
  }

  folder(name: string) {
    return this.repo.at(".worktrees", name);
  }

  gitFolder(name: string) {
    const link = readRaw(this.folder(name).file(".git"));
    return link ? this.repo.at(link.slice("gitdir: ".length).trim()) : null;
  }

  idOf(name: string) {
    const folder = this.gitFolder(name);
    return (folder && readRaw(folder.file("coppice/id"))?.trim()) || null;
  }

  isStopped(name: string) {
    const folder = this.gitFolder(name);
    return folder?.exists("rebase-merge") ? "rebase" : folder?.exists("MERGE_HEAD") ? "merge" : null;
  }

  /** The names of the removed tasks, each with its id in `wt restore`. */
  kept() {
    return listFolder(this.repo.file(".git/coppice/kept")).map((id) => ({ id, name: id.replace(/^\d+-/, "") }));
  }

  /** Whether a change to a task whose name holds this text is under way, or is being recovered. */
  isChanging(text: string) {
    return listFolder(this.repo.file(NOTES)).some((note) => note.includes(text));
  }

  note(text: string) {
    this.log.push(`${(performance.now() / 1000).toFixed(3)} ${text}`);
  }

  fault(text: string) {
    this.faults.push(text);
    this.note(`FAULT ${text}`);
  }

  /** Null if it was killed. What a killed one started is not waited for. */
  async wt(args: string[], kill?: Kill): Promise<Result | null> {
    const { tally, repo } = this;
    const [verb, line, start] = [args[0]!, `wt ${args.join(" ")}`, performance.now()];
    const child = Bun.spawn(["wt", ...args], { cwd: repo.path, env: repo.lab.env, stderr: "pipe", detached: true });
    const output = Promise.all([child.stdout.text(), child.stderr.text()]);
    const signal = (group: boolean) => {
      try {
        process.kill(group ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has just exited.
      }
    };
    const usual = tally.takesMs[verb];
    const giveUp = () => {
      this.fault(`hung: ${line}`);
      signal(true);
    };
    const timers = [setTimeout(giveUp, 600_000)];
    const arm = () => kill && usual && timers.push(setTimeout(signal, kill.after * usual, kill.group));
    const isItsNote = (note: string) =>
      verb === "prune" ||
      verb === "prepare" ||
      note.includes(args[1]!.slice(-3)) ||
      (verb === "land" && note.startsWith("checkout"));
    const notes = kill?.aimed
      ? watch(repo.file(NOTES), (_, note) => timers.length === 1 && isItsNote(String(note)) && arm())
      : null;
    if (!notes) arm();
    this.note(`${child.pid} ${line}`);
    const code = await child.exited;
    notes?.close();
    timers.forEach(clearTimeout);
    tally.commands++;
    if (child.signalCode === "SIGKILL") {
      tally.killsOf[verb] = (tally.killsOf[verb] ?? 0) + 1;
      if (kill?.group) tally.groupKills++;
      this.note(`${child.pid} killed${kill?.group ? " with its group" : ""}`);
      void output.then(([, stderr]) => this.countRecoveries(stderr));
      return null;
    }
    // A command that outran its kill was a quick one, and would pull the kills towards the start.
    const took = performance.now() - start;
    if (code === 0 && (!kill || !usual)) tally.takesMs[verb] = 0.7 * (usual ?? took) + 0.3 * took;
    const [stdout, stderr] = await output;
    const said = `${stderr}${verb === "land" || verb === "prune" || code !== 0 ? gist(stdout) : ""}`.trim();
    this.note(`${child.pid} exited ${code} ${said}`);
    this.countRecoveries(stderr);
    if (TROUBLE.test(said) || ![0, 1, 3].includes(code)) this.fault(`trouble: ${line} exited ${code}: ${said}`);
    return { code, stdout, stderr };
  }

  private countRecoveries(stderr: string) {
    this.tally.recoveries += stderr.match(/interrupted/g)?.length ?? 0;
  }
}

function gist(json: string) {
  return (
    json && JSON.stringify(JSON.parse(json), (key, value) => (key === "gate" || key === "checks" ? undefined : value))
  );
}
