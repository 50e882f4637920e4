import { resolve } from "node:path";
import { usage } from "../../platform/errors.ts";
import { HOST_ALIAS } from "../../platform/ssh-alias.ts";
import { VERSION } from "../../platform/version.ts";
import { type InstallRequest, install } from "../../setup/install/install.ts";
import type { Outcome } from "../../setup/install/plan.ts";
import { EXTRAS } from "../../setup/install/receipt.ts";
import type { Parsed } from "../kit/arguments.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { dryRunFlag, report } from "../setup/report.ts";

export const installFlags = {
  "with-zshrc": { type: "boolean", description: "Link ~/.zshrc to Coppice's" },
  "with-gitconfig": { type: "boolean", description: "Include Coppice's git settings, below your own" },
  "with-tmux-conf": { type: "boolean", description: "Link ~/.tmux.conf to Coppice's" },
  "with-statusline": { type: "boolean", description: "Show the task in Claude Code's status line" },
  "with-cmux-config": { type: "boolean", description: "Add Coppice's actions and hotkeys to cmux" },
  "opinionated-config": { type: "boolean", description: "All five of the above" },
  without: {
    type: "string",
    multiple: true,
    options: EXTRAS,
    valueHint: "name",
    description: "Undo one of them: zshrc, gitconfig, …",
  },
  "refresh-config": { type: "boolean", description: "Renew merged settings that you have changed since" },
  "replace-wt": { type: "boolean", description: "Move another program at ~/.local/bin/wt to the backup folder" },
  "trust-hooks": { type: "boolean", description: "Let Codex run Coppice's hooks, without asking" },
  "host-alias": {
    type: "string",
    valueHint: "alias",
    description: "On a VM: its ssh alias on your own machine (default: $WT_HOST)",
  },
  "repos-dir": {
    type: "string",
    valueHint: "a:b",
    description: "The folders that hold your repositories (default: $WT_REPOS_DIR)",
  },
  "dry-run": dryRunFlag,
  json: jsonFlag,
} as const;

const args = {
  ...installFlags,
  source: { type: "string", description: "For install.sh: where `wt update` should look" },
  revision: { type: "string", description: "For install.sh: which of that source's builds this is" },
} as const;

export default command({
  description: "Install these binaries and their dotfiles, or change the opt-ins",
  details:
    "It is safe to repeat and deletes nothing: what is in the way moves to a dated backup folder. Opt-ins stick.",
  examples: [
    "wt install --with-tmux-conf --with-statusline",
    "wt install --without zshrc",
    "wt install --opinionated-config --dry-run",
  ],
  args,
  async run(given) {
    const dryRun = given["dry-run"];
    const installed = await install(requestFrom(given), dryRun);
    return report(given.json, { version: VERSION, dry_run: dryRun, ...installed }, verdictOn(installed, dryRun));
  },
});

function verdictOn({ changes, problems }: Outcome, dryRun: boolean): string {
  if (dryRun) return "Dry run: nothing was changed.";
  if (problems.length > 0) return `Coppice ${VERSION} is installed, but for what follows.`;
  if (changes.length === 0) return `Coppice ${VERSION} is installed; nothing to change.`;
  return `Installed Coppice ${VERSION}. Check it with: wt doctor`;
}

function requestFrom(given: Parsed<typeof args>): InstallRequest {
  const { source, revision = "" } = given;
  const hostAlias = given["host-alias"] ?? (process.env.WT_HOST || undefined);
  if (hostAlias !== undefined && !HOST_ALIAS.test(hostAlias)) {
    throw usage(
      "bad-value",
      `"${hostAlias}" is not an ssh alias.`,
      "Use letters, digits, dots, dashes and underscores.",
    );
  }
  const folders = (given["repos-dir"] ?? process.env.WT_REPOS_DIR ?? "").split(":").filter(Boolean);
  return {
    add: EXTRAS.filter((extra) => given["opinionated-config"] || given[`with-${extra}`]),
    drop: given.without,
    refresh: given["refresh-config"],
    replaceWt: given["replace-wt"],
    trustHooks: given["trust-hooks"],
    hostAlias,
    reposDir:
      folders.length > 0 ? folders.map((folder) => (folder.startsWith("~") ? folder : resolve(folder))) : undefined,
    origin: source === undefined ? null : { source, revision },
  };
}
