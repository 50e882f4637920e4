import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, readGitConfigEntries } from "../../git/git.ts";
import { checkedOutBranch, locate } from "../../git/repo.ts";
import { readRaw } from "../../platform/files.ts";
import type { Environment } from "../../platform/process.ts";
import { isKnown, pathFrom, type ShellCommand, UNKNOWN, variableOf } from "../../shell-syntax/command.ts";
import { ConfigValues } from "./config.ts";
import { remoteNames } from "./remotes.ts";

/** What decides where a push from one checkout goes. */
export type PushSource = {
  /** False outside a repository, where only the global settings are known. */
  exists: boolean;
  config: ConfigValues;
  /** Each ref's full name, and the ref it points to if it is symbolic. */
  refs: Map<string, string>;
  /** The current branch: null when HEAD is detached, `UNKNOWN` after a switch that cannot be followed. */
  head: string | null;
};

/** Where and on what condition a command runs, and what the line changed in its environment. */
export type CommandSite = Pick<ShellCommand, "cwd" | "env"> & { condition?: string };
type Change = (checkout: PushSource) => void;
type NotedChange = { site: CommandSite; change: Change };

/** These only choose what git reads. No other variable of the line reaches the guard's own children. */
const CONFIG_VARIABLES =
  /^(HOME|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|PARAMETERS|(KEY|VALUE)_\d+))$/;

/** The checkouts that a line visits. Git is asked about one only when a command there has to be judged. */
export class Checkouts {
  readonly #read = new Map<string, Promise<PushSource>>();
  readonly #changes: NotedChange[] = [];
  readonly #gitDirs = new Map<string, string | null>();

  /** Records what an earlier command of the line does, such as switching branch. It is taken to succeed. */
  note(site: CommandSite, change: Change): void {
    this.#changes.push({ site, change });
  }

  before(site: CommandSite): Promise<PushSource> {
    const gitDir = this.#gitDirOf(site);
    const env = Object.fromEntries(Object.entries(site.env).filter(([name]) => CONFIG_VARIABLES.test(name)));
    return this.#read.getOrInsertComputed(JSON.stringify([gitDir, env]), () => readCheckout(gitDir, env));
  }

  /** The checkout as the earlier commands of the line leave it. */
  now(site: CommandSite): Promise<PushSource> {
    return this.#after(this.#changes, site);
  }

  /** The checkout without the changes that may have been skipped, as in `a && git switch b; git push`; else null. */
  otherwise(site: CommandSite): Promise<PushSource> | null {
    const sure = this.#changes.filter((earlier) => (site.condition ?? "").startsWith(earlier.site.condition ?? ""));
    return sure.length < this.#changes.length ? this.#after(sure, site) : null;
  }

  async #after(noted: NotedChange[], site: CommandSite): Promise<PushSource> {
    const before = await this.before(site);
    const gitDir = this.#gitDirOf(site);
    const changes = noted.filter((earlier) => this.#gitDirOf(earlier.site) === gitDir);
    if (changes.length === 0) return before;
    const checkout = { ...before, refs: new Map(before.refs) };
    for (const { change } of changes) change(checkout);
    return checkout;
  }

  #gitDirOf(site: CommandSite): string | null {
    const folder = pathFrom(site.cwd, variableOf(site, "GIT_DIR") ?? ".");
    if (folder === null) return null;
    return this.#gitDirs.getOrInsertComputed(folder, () => (existsSync(folder) && locate(folder)?.gitDir) || null);
  }
}

async function readCheckout(gitDir: string | null, variables: Environment): Promise<PushSource> {
  const isReadable = gitDir !== null && Object.values(variables).every((value = "") => isKnown(value));
  if (!isReadable) {
    return { exists: false, config: new ConfigValues(await readGitConfigEntries("/")), refs: new Map(), head: UNKNOWN };
  }
  const env = { ...variables, GIT_DIR: gitDir };
  const [entries, refs] = await Promise.all([
    readGitConfigEntries(gitDir, { env }),
    git(gitDir, ["for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/tags", "refs/remotes"], { env }),
  ]);
  const config = new ConfigValues(entries);
  const listed = Array.from(refs.matchAll(/^(\S+) (.*)$/gm), ([, name = "", target = ""]) => [name, target] as const);
  return {
    exists: true,
    config,
    refs: new Map([...remoteHeads(gitDir, config), ...listed]),
    head: checkedOutBranch(gitDir),
  };
}

/** Git does not list a remote's HEAD when the branch that it names has not been fetched, or is gone. */
function remoteHeads(gitDir: string, config: ConfigValues): [string, string][] {
  const commonDir = locate(gitDir)?.repo.commonDir ?? gitDir;
  return remoteNames(config).flatMap((remote): [string, string][] => {
    const name = `refs/remotes/${remote}/HEAD`;
    const target = /^ref: (\S+)/.exec(readRaw(join(commonDir, name)) ?? "")?.[1];
    return target ? [[name, target]] : [];
  });
}
