import { isKnown, UNKNOWN } from "../../shell-syntax/command.ts";
import type { Finding } from "../rules.ts";
import { EFFECTS, otherWrite, reviewEffect, unknownTarget } from "./effects.ts";

type Fields = Record<string, unknown> | null;
type Route = [pattern: RegExp, effect: Finding | ((body: Fields) => Finding)];

/** Matched against "METHOD path", where `repos` stands for `repos/<owner>/<name>` and `#` for a number. */
const ROUTES: Route[] = [
  [/^POST repos\/pulls$/, EFFECTS.createPullRequest],
  [/^POST repos\/issues$/, EFFECTS.createIssue],
  [/^POST repos\/(issues|pulls)\/#\/comments$/, EFFECTS.comment],
  [/^POST repos\/pulls\/#\/comments\/#\/replies$/, EFFECTS.comment],
  [/^POST repos\/pulls\/#\/reviews(\/#\/events)?$/, (body) => reviewEffect(body ? body.event : UNKNOWN)],
  [/^PATCH repos\/(issues|pulls)\/comments\/#$/, EFFECTS.editOwn],
  [/^PUT repos\/pulls\/#\/reviews\/#$/, EFFECTS.editOwn],
  [/^PATCH repos\/issues\/#$/, issueUpdate],
  [/^\w+ repos\/(pulls\/#\/merge(-async)?|merges|merge-upstream)$/, EFFECTS.merge],
  [/^\w+ repos\/pulls\/#(\/update-branch|\/requested_reviewers)?$/, EFFECTS.changePullRequest],
  [/^\w+ repos\/releases(\/|$)/, EFFECTS.release],
  [/\/secrets(\/|$)/, EFFECTS.secret],
  [/^\w+ (repos|user\/repos|orgs\/[^/]+\/repos)$/, EFFECTS.repository],
  [
    /^\w+ repos\/(forks|generate|transfer|hooks|keys|collaborators|rulesets|topics|pages|environments)\b/,
    EFFECTS.repository,
  ],
  [/^\w+ repos\/(branches\/.+\/(protection|rename)|actions\/(variables|permissions))\b/, EFFECTS.repository],
];

/** What a REST write does. `body` is read only where the effect depends on it. */
export function restEffect(method: string, path: string, body: () => Fields): Finding {
  const numbered = path.replace(/(?<=\/)[\d\uFFFC]+(?=\/|$)/g, "#");
  const effect = ROUTES.find(([pattern]) => pattern.test(`${method} ${numbered}`))?.[1];
  if (effect) return typeof effect === "function" ? effect(body()) : effect;
  if (!isKnown(path)) return unknownTarget("path", "gh api repos/{owner}/{repo}/issues/12/comments");
  return otherWrite(`${method} ${path.replace(/^repos\b/, "repos/{owner}/{repo}")}`);
}

function issueUpdate(body: Fields): Finding {
  if (!body) return unknownTarget("body", "-f title=<text>");
  const keys = Object.keys(body);
  const changesState = keys.includes("state");
  return changesState && keys.every((key) => key.startsWith("state")) ? EFFECTS.closeIssue : EFFECTS.editOwn;
}
