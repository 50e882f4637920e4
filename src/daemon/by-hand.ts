import type { Repo } from "../git/repo.ts";
import { type LandingReport, landQueue } from "../landing/queue.ts";
import type { LandRequest, Route } from "../landing/route.ts";
import { isAutomatic } from "../landing/settings.ts";
import { concludeLanded } from "../workflow/goals/conclude.ts";
import { workOn } from "../workflow/work.ts";

/** Lands tasks because a person asked. Their goals then move on, just as if the daemon had landed them. */
export async function* landByHand(
  repo: Repo,
  names: string[],
  route: Route,
  request: Omit<LandRequest, "work" | "unattended">,
): AsyncGenerator<LandingReport> {
  yield* landQueue(repo, names, route, { ...request, work: workOn, unattended: false });
  if (request.dryRun) return;
  const remarks = await concludeLanded(repo, { startNext: isAutomatic(request.settings, route.name) });
  for (const remark of remarks) request.onProgress?.(remark);
}
