// Installs the running binaries and their dotfiles for this user. Running it again changes only what differs.

import { mkdirSync } from "node:fs";
import { failed } from "../../platform/errors.ts";
import { readRaw } from "../../platform/files.ts";
import { acquireLock } from "../../platform/lock.ts";
import { isWithin } from "../../platform/paths.ts";
import { VERSION } from "../../platform/version.ts";
import { automationsPath, cmuxSettingsPath, reloadCmux } from "../../rows/cmux/index.ts";
import { binDir, dataDir, isRunningInstalled } from "../layout.ts";
import { daemonNeedsRestart, upgradeStore } from "./daemon.ts";
import { planFiles, shippedFiles } from "./files.ts";
import { planGitconfig } from "./gitconfig.ts";
import { planLinks, wantedLinks } from "./links.ts";
import { planMerge } from "./merge.ts";
import { pathAdvice } from "./path-advice.ts";
import { type InstallStep, joinOutcomes, type Outcome, Plan } from "./plan.ts";
import { installPlugins } from "./plugins.ts";
import { EXTRAS, type Extra, emptyReceipt, type Receipt, readReceipt, receiptPath, saveReceipt } from "./receipt.ts";
import { type SettingsRequest, wantedValues } from "./wanted-values.ts";

export type InstallRequest = SettingsRequest & {
  add: Extra[];
  drop: Extra[];
  replaceWt: boolean;
  trustHooks: boolean;
  origin: Receipt["origin"];
};

export type Installed = Outcome & { extras: Extra[]; daemon_needs_restart: boolean };

/** Keeps what earlier installs chose. */
export const AS_BEFORE: InstallRequest = {
  add: [],
  drop: [],
  replaceWt: false,
  trustHooks: false,
  refresh: false,
  origin: null,
};

export async function install(request: InstallRequest, dryRun: boolean): Promise<Installed> {
  const plan = await installFiles(request, dryRun);
  // At once: the hooks of running agents are the new ones from now on.
  const upgraded = dryRun ? [] : await upgradeStore();
  const outcome = joinOutcomes([plan, await installPlugins(request.trustHooks, dryRun)]);
  outcome.remarks.push(...upgraded, ...pathAdvice().map(({ problem, repair }) => `${problem} ${repair}`));
  const restart = daemonNeedsRestart();
  if (restart) outcome.remarks.push("The daemon still runs the old code. Run: wt daemon restart");
  return { extras: plan.receipt.extras, ...outcome, daemon_needs_restart: restart };
}

/** All of an install but the plugin. */
export async function installFiles(request: InstallRequest, dryRun: boolean): Promise<Plan> {
  // Planned before taking the lock, which needs a folder, so that a refusal leaves no trace.
  const seen = readRaw(receiptPath());
  const plan = planInstall(request);
  if (dryRun) return plan;
  plan.noteFoldersFor(lockPath());
  mkdirSync(dataDir(), { recursive: true });
  using _lock = await acquireLock(lockPath());
  if (readRaw(receiptPath()) !== seen) {
    // The other may have found the lock's folders already made by this one.
    const theirs = readReceipt();
    const made = plan.receipt.folders.filter((folder) => isWithin(dataDir(), folder));
    if (theirs) saveReceipt({ ...theirs, folders: [...new Set([...theirs.folders, ...made])] });
    throw failed("install-raced", "Another install has just finished.", "Run this one again if you still need it.");
  }
  await plan.carryOut();
  await tellCmux(plan.changes);
  return plan;
}

export function lockPath(): string {
  return dataDir("install.lock");
}

export async function tellCmux(changes: InstallStep[]): Promise<void> {
  if (changes.some(({ path }) => path === automationsPath() || path === cmuxSettingsPath())) await reloadCmux();
}

function planInstall(request: InstallRequest): Plan {
  const receipt = readReceipt() ?? emptyReceipt();
  const plan = new Plan(receipt);
  const chosen = [...receipt.extras, ...request.add];
  receipt.extras = EXTRAS.filter((extra) => chosen.includes(extra) && !request.drop.includes(extra));
  if (!isRunningInstalled() || !Object.hasOwn(receipt.files, binDir("wt"))) {
    planFiles(plan, shippedFiles(), request);
    plan.steps.push({ apply: () => Object.assign(receipt, { version: VERSION, origin: request.origin }) });
  }
  planLinks(plan, wantedLinks(receipt.extras, request.add));
  plan.attempt(() => planGitconfig(plan, receipt.extras.includes("gitconfig")));
  for (const [path, values] of wantedValues(receipt, request)) plan.attempt(() => planMerge(plan, path, values()));
  return plan;
}
