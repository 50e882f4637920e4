// Dotfiles that are links into the installed copy of home/.
import { existsSync, lstatSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { homeDir, withTilde } from "../../platform/paths.ts";
import { claudeHome } from "../../runtimes/claude.ts";
import { codexHome } from "../../runtimes/codex.ts";
import { dataDir } from "../layout.ts";
import { isPresent, planDisplace, planPutBack } from "./backup.ts";
import type { Plan } from "./plan.ts";
import type { Extra } from "./receipt.ts";

/** Only a link that the user opted into may take the place of a file of theirs. */
export type Link = { path: string; target: string; displaces: boolean };

export function wantedLinks(extras: Extra[]): Link[] {
  const conventions = dataDir("home/.claude/rules/coppice.md");
  const links: Link[] = [
    // Claude reads every file in rules/, beside the user's CLAUDE.md. Codex reads just the one.
    { path: resolve(claudeHome(), "rules/coppice.md"), target: conventions, displaces: false },
    { path: resolve(codexHome(), "AGENTS.md"), target: conventions, displaces: false },
  ];
  const optIn = (path: string, name: string): Link => ({ path, target: dataDir("home", name), displaces: true });
  if (extras.includes("zshrc")) links.push(optIn(join(homeDir(), ".zshrc"), ".zshrc"));
  if (extras.includes("tmux-conf")) links.push(optIn(join(homeDir(), ".tmux.conf"), ".tmux.conf"));
  return links;
}

/** Makes the wanted links and removes every other on the receipt. */
export function planLinks(plan: Plan, wanted: Link[]): void {
  for (const link of wanted) plan.attempt(() => planLink(plan, link));
  for (const [path, target] of Object.entries(plan.receipt.links)) {
    if (wanted.some((link) => link.path === path)) continue;
    const isOurs = targetOf(path) === target;
    if (isOurs) plan.steps.push({ change: { action: "remove", path }, apply: () => rmSync(path) });
    plan.steps.push({ apply: () => delete plan.receipt.links[path] });
    planPutBack(plan, path, isOurs || !isPresent(path));
  }
}

function planLink(plan: Plan, { path, target, displaces }: Link): void {
  if (targetOf(path) !== target) {
    if (isPresent(path) && !displaces) {
      const isFirstInstall = !existsSync(target);
      if (isFirstInstall)
        plan.remarks.push(
          `${withTilde(path)} is yours and stays. Coppice's conventions for agents are in ${withTilde(target)}.`,
        );
      return;
    }
    if (isPresent(path)) planDisplace(plan, path);
    plan.steps.push({
      change: { action: "link", path, detail: target },
      prepare: () => plan.makeFolderFor(path),
      apply: () => symlinkSync(target, path),
    });
  }
  plan.steps.push({ apply: () => Object.assign(plan.receipt.links, { [path]: target }) });
}

function targetOf(path: string): string | null {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : null;
}
