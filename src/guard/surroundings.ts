import { locate, type Repo } from "../git/repo.ts";
import type { Environment } from "../platform/process.ts";
import { outputOf } from "../shell-syntax/builtins.ts";
import { type ShellCommand, UNKNOWN } from "../shell-syntax/command.ts";
import { Checkouts } from "./git/checkouts.ts";
import { gitHubRemotes } from "./git/remotes.ts";
import { type GuardPolicy, readPolicy } from "./policy.ts";
import type { Finding } from "./rules.ts";

/** What a command does: things on GitHub, or it runs a script, as an alias does. */
export type Doing = Finding[] | { script: string; cwd: string | null; env?: Environment };

/** The facts around one command line. Each is gathered when first needed, and once. */
export class Surroundings {
  readonly checkouts = new Checkouts();
  /** Aliases that the line gave to gh. */
  readonly ghAliases = new Map<string, string>();
  /** What the line has written by redirects, by path. */
  readonly written = new Map<string, string>();
  /** Whether a command has gone before, which may have made a file that is not there yet. */
  hasRunCommands = false;
  #policy: GuardPolicy | undefined;
  #ownRepositories: Promise<string[]> | undefined;

  /** `cwd` is where the agent is working; its repository is "this repository". */
  constructor(readonly cwd: string) {}

  get repo(): Repo | undefined {
    return locate(this.cwd)?.repo;
  }

  get policy(): GuardPolicy {
    this.#policy ??= readPolicy(this.repo);
    return this.#policy;
  }

  /**
   * Whether a write's target matters. It does not when the write is denied anyway, or when no repository is its
   * target; nor for closing an issue, until the settings approve that.
   */
  needsTarget({ rule }: Finding): boolean {
    const answer = this.policy.answer(rule);
    return rule === "close_issue" ? answer === "allow" : answer !== "deny" && rule !== "repository";
  }

  /** A finding unless `repository` is a remote of this repository, as it was before the line ran. */
  async checkOwn(repository: string): Promise<Finding[]> {
    this.#ownRepositories ??= this.checkouts
      .before({ cwd: this.cwd, env: {} })
      .then(({ config }) => gitHubRemotes(config))
      .then((remotes) => remotes.map((remote) => remote.repository));
    if ((await this.#ownRepositories).includes(repository)) return [];
    return [{ rule: "other_repo", does: `writes to ${repository}, which is not a remote of ${this.cwd}` }];
  }

  noteRun(command: ShellCommand): void {
    this.hasRunCommands = true;
    for (const { path, writes } of command.redirects) {
      if (writes && path) this.written.set(path, this.written.has(path) ? UNKNOWN : outputOf(command));
    }
  }
}
