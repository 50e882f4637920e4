// A set in a landing: each member with its own repo's route and settings, and what the members come to together.

import type { Landing, LandRequest, MemberLanding, Part, Route } from "../landing/route.ts";
import { openRoute, usualRoute } from "../landing/routes.ts";
import { landingSettings } from "../landing/settings.ts";
import { isInSet } from "../model/sets.ts";
import { usage } from "../platform/errors.ts";
import { requireNoLoosening } from "../tasks/rules.ts";
import { coveredBy, inMember } from "../tasks/set.ts";
import type { Task } from "../tasks/task.ts";
import { settingsFor } from "./autopilot.ts";

/** What a landing of this task covers, in order. `route` and the request's settings are its own repo's. */
export async function partsOf(named: Task, route: Route, request: LandRequest): Promise<Part[]> {
  const parts: Part[] = [];
  for (const task of await coveredBy(named, request.only))
    parts.push(task.id === named.id ? { task, route, request } : await inMember(task, () => partOf(task, request)));
  return parts;
}

async function partOf(task: Task, request: LandRequest): Promise<Part> {
  const { route, method, verify = [], askTrust } = request.flags ?? {};
  const own = landingSettings(task.repo);
  const name = route ?? (await usualRoute(task.repo, own));
  if (verify.length > 0 && name !== "local")
    throw usage("bad-usage", "A pull request is checked on GitHub, not by --verify.", "Add --route local.");
  if (verify.length > 0) requireNoLoosening(task, { ...task, verify });
  const settings = request.unattended ? settingsFor(task, own) : { ...own, method: method ?? own.method };
  return { task, route: await openRoute(task.repo, name, { verify, askTrust }), request: { ...request, settings } };
}

/** Returns remarks. */
export async function linkPullsOf(parts: Part[]): Promise<string[]> {
  const hosted = parts.find(({ task, route }) => route.name === "pull-request" && isInSet(task));
  return hosted ? (await import("../landing/pull-request/links.ts")).linkPulls(hosted.task) : [];
}

/** The members that hold a landing back for a cause of their own, the blocked ones first. */
export function culpritsIn(whole: Landing, named: Part): MemberLanding[] {
  const members = whole.set ?? [{ ...named, landing: whole }];
  const having = (outcome: Landing["outcome"]): MemberLanding[] =>
    members.filter(({ landing, waits, error }) => landing.outcome === outcome && !waits && !error);
  return [...having("blocked"), ...having("pending")];
}

/** A set has landed only when no member is left to. Pure. */
export function outcomeOfSet(outcomes: Landing["outcome"][]): Landing["outcome"] {
  return (["blocked", "pending", "ready", "landed"] as const).find((one) => outcomes.includes(one)) ?? "empty";
}
