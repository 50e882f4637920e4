// Dotfiles that are links into the installed copy of home/.

import { existsSync, lstatSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { basename, resolve } from "node:path";
import { homeDir, withTilde } from "../../platform/paths.ts";
import { BUILT_IN } from "../../runtimes/runtimes.ts";
import { dataDir } from "../layout.ts";
import { isPresent, planDisplace, planPutBack } from "./backup.ts";
import type { Plan } from "./plan.ts";
import { type Extra, saveReceipt } from "./receipt.ts";

/** `displaces`: it may take the place of a file of the user's. If it may not, and there is one, `ifTaken` is said. */
export type Link = { path: string; target: string; displaces: boolean; ifTaken?: string };

/** Only an opt-in `asked` for in this very run displaces: an update leaves a file that the user has put there since. */
export function wantedLinks(extras: Extra[], asked: Extra[]): Link[] {
  const target = dataDir("home/.claude/rules/coppice.md");
  const ifTaken = existsSync(target) ? undefined : `Coppice's conventions for agents are in ${withTilde(target)}.`;
  const conventions = [...BUILT_IN.values()].flatMap(({ home, conventionsFile }) =>
    conventionsFile ? resolve(home.folder(), conventionsFile) : [],
  );
  const optIn = (extra: Extra, folder: string, name: string): Link[] => {
    const link = { path: resolve(folder, name), target: dataDir("home", name), displaces: asked.includes(extra) };
    return extras.includes(extra) ? [{ ...link, ifTaken: `To link it again: wt install --with-${extra}` }] : [];
  };
  return [
    ...conventions.map((path) => ({ path, target, displaces: false, ifTaken })),
    ...optIn("zshrc", process.env.ZDOTDIR || homeDir(), ".zshrc"),
    ...optIn("tmux-conf", homeDir(), ".tmux.conf"),
  ];
}

/** Makes the wanted links and removes every other on the receipt. */
export function planLinks(plan: Plan, wanted: Link[]): void {
  for (const link of wanted) plan.attempt(() => planLink(plan, link));
  for (const [path, target] of Object.entries(plan.receipt.links)) {
    if (wanted.some((link) => link.path === path)) continue;
    const isOurs = targetOf(path) === target;
    if (isOurs) plan.steps.push({ change: { action: "remove", path }, apply: () => rmSync(path) });
    planPutBack(plan, path, isOurs || !isPresent(path));
    plan.steps.push({ apply: () => delete plan.receipt.links[path] });
  }
}

function planLink(plan: Plan, { path, target, displaces, ifTaken }: Link): void {
  const isLinked = targetOf(path) === target;
  const isTaken = !isLinked && isPresent(path);
  if (isTaken && !displaces) {
    if (ifTaken) plan.remarks.push(`${withTilde(path)} is yours and stays. ${ifTaken}`);
    return;
  }
  // Noted first, which is harmless: a link counts as ours only while it points at our file.
  plan.steps.push({
    apply() {
      plan.receipt.links[path] = target;
      saveReceipt(plan.receipt);
    },
  });
  if (isLinked) return;
  if (isTaken) {
    planDisplace(plan, path);
    plan.remarks.push(
      `Your ${withTilde(path)} is no longer read. Put what you need of it in ~/${basename(path)}.local`,
    );
  }
  plan.steps.push({
    change: { action: "link", path, detail: target },
    prepare: () => plan.makeFolderFor(path),
    apply: () => symlinkSync(target, path),
  });
}

function targetOf(path: string): string | null {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : null;
}
