// Gathers what a push's findings depend on: the repositories it reaches, and their default branches.
import { isKnown } from "../../shell-syntax/command.ts";
import { askDefaultBranch } from "../ask-github.ts";
import type { Finding } from "../rules.ts";
import type { Surroundings } from "../surroundings.ts";
import type { PushSource } from "./checkouts.ts";
import { pushFindings, UNKNOWN_PUSH } from "./push-findings.ts";
import { type PushPlan, planPush } from "./push-plan.ts";
import { gitHubRemotes, parseAddress, pushUrls, repositoryAt } from "./remotes.ts";

/** A push to `HEAD` on the remote can move the branch that it points to. */
const ALWAYS_PROTECTED = ["main", "master", "HEAD"];

export async function judgePush(args: string[], checkout: PushSource, surroundings: Surroundings): Promise<Finding[]> {
  const plan = planPush(args, checkout);
  if (plan.updates.length === 0) return [];
  const urls = pushUrls(checkout.config, plan.remote);
  if (urls.some((url) => mayBeAnywhere(url, checkout))) return [UNKNOWN_PUSH];
  const repositories = (await Promise.all(urls.map(repositoryAt))).filter((repository) => repository !== null);
  const each = await Promise.all(repositories.map((repository) => judgeFor(repository, plan, checkout, surroundings)));
  return each.flat();
}

/** Outside a repository that can be read, a name may be any remote. An absolute path is never GitHub. */
function mayBeAnywhere(url: string, { exists }: PushSource): boolean {
  if (/^(\.{0,2}\/|file:)/.test(url)) return false;
  return !isKnown(url) || (!exists && !parseAddress(url));
}

async function judgeFor(
  repository: string,
  plan: PushPlan,
  checkout: PushSource,
  surroundings: Surroundings,
): Promise<Finding[]> {
  const { policy } = surroundings;
  const findingsWith = async (defaults: string[]): Promise<Finding[]> => {
    const protectedBranches = [...ALWAYS_PROTECTED, ...policy.protectedBranches, ...defaults];
    const findings = pushFindings(plan, { head: checkout.head, protectedBranches });
    return [...findings, ...(await surroundings.checkOwn(repository))];
  };
  const recorded = await recordedDefaults(repository, checkout);
  const findings = await findingsWith(recorded.map(({ branch }) => branch));
  const isSettled =
    recorded.some(({ exists }) => exists) || findings.some(({ rule }) => policy.answer(rule) === "deny");
  if (isSettled) return findings;
  const asked = await askDefaultBranch(repository);
  if (asked !== null) return findingsWith([asked]);
  return recorded.length > 0 ? findings : [...findings, unknownDefault(checkout)];
}

/** What each remote's HEAD names. A branch that does not exist may have been renamed on GitHub. */
async function recordedDefaults(
  repository: string,
  { config, refs }: PushSource,
): Promise<{ branch: string; exists: boolean }[]> {
  const remotes = (await gitHubRemotes(config)).filter((remote) => remote.repository === repository);
  return remotes.flatMap(({ name }) => {
    const target = refs.get(`refs/remotes/${name}/HEAD`);
    return target ? { branch: target.slice(`refs/remotes/${name}/`.length), exists: refs.has(target) } : [];
  });
}

/** Where there is a main or master, it is most likely the default: too little to approve by, or to deny by. */
function unknownDefault({ refs }: PushSource): Finding {
  const hasUsualDefault = [...refs.keys()].some((ref) => /^refs\/(heads|remotes\/[^/]+)\/(main|master)$/.test(ref));
  return {
    rule: hasUsualDefault ? "push_unverified" : "unknown_target",
    does: "pushes to a repository whose default branch is not known here, and GitHub did not say",
    instead: "Record it, then push again: git remote set-head origin --auto",
  };
}
