// Lets the checks of a set's members find each other: one set-up checkout for each, named in WT_SET and its own variable.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { memberLabel, setRecords, setVariables } from "../../model/sets.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { baseBranch, baseTips, freshestTip } from "../../tasks/base.ts";
import { repoOfMember } from "../../tasks/set.ts";
import { setUpSite } from "../local/checks.ts";
import { openSite, type Site } from "../local/site.ts";
import type { Company, LandRequest, Staged } from "../route.ts";

/** A member with its base as that is now. */
type Footing = { member: StoredTask & { repo: Repo }; branch: string; commit: string };

/**
 * A member that is not `staged`, because it has landed, has been removed or is left out, stands at its base. All are
 * set up before any is checked. Returns what each member's checks are told.
 */
export async function gatherCompany(
  task: StoredTask,
  staged: Map<string, Staged>,
  { request, isBegun }: { request: LandRequest; isBegun: boolean },
  held: AsyncDisposableStack,
): Promise<(id: string) => Company> {
  const members = setRecords(task);
  const footings = (await Promise.all(members.map(footingOf))).flat();

  const open = async (
    resultOf: (id: string) => Partial<Staged["result"]> | undefined,
    setsItselfUp: (id: string) => boolean,
    stack: AsyncDisposableStack,
  ): Promise<Company["env"]> => {
    const sites = new Map<string, Site>();
    for (const { member, branch, commit } of footings) {
      const result = resultOf(member.id);
      sites.set(member.id, result?.site ?? stack.use(await openSite(member.repo, branch, result?.commit ?? commit)));
    }
    const env = setVariables(members, ({ id }) => sites.get(id)?.path);
    for (const { member } of footings) {
      const site = sites.get(member.id);
      if (!site || setsItselfUp(member.id)) continue;
      const onProgress = (step: string): void => request.onProgress?.(`${memberLabel(member)}: ${step}`);
      const setUp = await setUpSite(site, member, { ...request, onProgress, company: { env, before: null } });
      // A check that needs it will fail, and one that does not should not be held up.
      if ("failed" in setUp) onProgress(`${setUp.failed.name} failed, so the others' checks find it half set up`);
    }
    return env;
  };

  const env = await open(
    (id) => staged.get(id)?.result,
    (id) => !!staged.get(id)?.checks,
    held,
  );
  const key = footings.map(({ commit }) => commit).join(" ");
  const companyOf = (own: string): Company => {
    const isOwn = (id: string): boolean => id === own;
    const before: Company["before"] = {
      key,
      open: (site, stack) => open((id) => (isOwn(id) ? { site } : undefined), isOwn, stack),
    };
    return { env, before: isBegun ? null : before };
  };
  for (const [id, { checks }] of staged) await checks?.setUp(companyOf(id));
  return companyOf;
}

/** None if its repository is gone. Where its base is gone, as when that was a task which has landed, the default branch stands in. */
async function footingOf(member: StoredTask): Promise<Footing[]> {
  const repo = repoOfMember(member);
  if (!repo) return [];
  const refs = await readRefs(repo);
  for (const base of [member.base, null]) {
    const branch = baseBranch(repo, refs, base);
    const tip = branch === null ? (await baseTips(repo, refs, base))[0] : await freshestTip(repo, refs, branch);
    if (tip) return [{ member: { ...member, repo }, branch: branch ?? tip.name, commit: tip.commit }];
  }
  return [];
}
