// Judges one request to GitHub's API by what it does.
import * as v from "valibot";
import { isKnown, type ShellCommand, UNKNOWN } from "../../shell-syntax/command.ts";
import { askIsOwn, askNode } from "../ask-github.ts";
import type { Finding } from "../rules.ts";
import type { Surroundings } from "../surroundings.ts";
import { authorFindings, EFFECTS, unknownTarget } from "./effects.ts";
import type { NodeWrite } from "./graphql.ts";
import { restEffect } from "./rest.ts";
import { checkTarget, GITHUB, onHost, targetRepository } from "./target.ts";

/** Null when it cannot be known. */
export type Body = Record<string, unknown> | null;
type ApiRequest = { host: string; endpoint: string; method: string; body(): Body };

const bodySchema = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.unknown()));
const PLACEHOLDER = /\{(owner|repo)\}|:(owner|repo)\b/g;

/** An unknown value outside a JSON string, as in `"line": $N`, is read as an unknown string. */
export function parseBody(json: string): Body {
  const quoted = json.replace(/"(?:[^"\\]|\\.)*"|\uFFFC/g, (piece) => (piece === UNKNOWN ? `"${UNKNOWN}"` : piece));
  const result = v.safeParse(bodySchema, quoted);
  return result.success ? result.output : null;
}

export async function judgeRequest(
  request: ApiRequest,
  command: ShellCommand,
  around: Surroundings,
): Promise<Finding[]> {
  const { method } = request;
  const { host, path } = locateEndpoint(request);
  const reads = host === GITHUB ? [EFFECTS.read] : [];
  if (path === "graphql") {
    const operations = (await import("./graphql.ts")).graphqlOperations(request.body());
    const writes = await Promise.all(operations.map((operation) => judgeOperation(operation, host, around)));
    return writes.length > 0 ? writes.flat() : reads;
  }
  if (method === "GET" || method === "HEAD") return reads;
  if (!isKnown(method)) return [unknownTarget("method", "gh api -X GET")];
  const [, written, route = ""] = /^repos\/([^/]+\/[^/]+)(\/.*)?$/.exec(path) ?? [];
  const effect = restEffect(method, written === undefined ? path : `repos${route}`, () => parameters(request));
  if (written === undefined || !around.needsTarget(effect)) return [effect];
  const repository = onHost(host, await filledIn(written, command, around));
  const elsewhere = await checkTarget(repository, around);
  if (elsewhere.length > 0 || effect.rule !== "edit_own") return [effect, ...elsewhere];
  return [effect, ...authorFindings(isKnown(route) ? await askIsOwn(`repos/${repository}${route}`) : null)];
}

/** The host, and the path as the server routes it: in lower case, with no query, dot segment or stray slash. */
function locateEndpoint({ host, endpoint }: ApiRequest): { host: string; path: string } {
  const [, origin, rest = endpoint] = /^https?:\/\/([^/]*)(.*)$/is.exec(endpoint) ?? [];
  const segments: string[] = [];
  for (const segment of rest
    .replace(/[?#].*/s, "")
    .toLowerCase()
    .replaceAll("%2e", ".")
    .split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return { host: origin?.toLowerCase().replace(/^api\./, "") ?? host, path: segments.join("/") };
}

/** A REST call takes parameters from its query string as well as its body. */
function parameters({ endpoint, body }: ApiRequest): Body {
  const fields = body();
  return fields && { ...fields, ...Object.fromEntries(new URLSearchParams(/\?.*/s.exec(endpoint)?.[0])) };
}

/** gh fills `{owner}` and `{repo}` in from the repository that it is pointed at. */
async function filledIn(repository: string, command: ShellCommand, surroundings: Surroundings): Promise<string> {
  if (repository.search(PLACEHOLDER) < 0) return repository;
  const [owner = UNKNOWN, name = UNKNOWN] = (await targetRepository(command, undefined, surroundings))
    .split("/")
    .slice(-2);
  return repository.replace(PLACEHOLDER, (placeholder) => (placeholder.includes("owner") ? owner : name));
}

async function judgeOperation({ effect, node }: NodeWrite, host: string, around: Surroundings): Promise<Finding[]> {
  if (!around.needsTarget(effect)) return [effect];
  if (node === undefined || !isKnown(node)) return [effect, unknownTarget("node id", "-f threadId=<id>")];
  const found = host === GITHUB ? await askNode(node) : null;
  if (!found) {
    const instead = "Check the id, and that gh is logged in to github.com: gh auth status";
    return [
      effect,
      { rule: "unknown_target", does: `writes to ${node}, and GitHub did not say where that is`, instead },
    ];
  }
  const notOwn = effect.rule === "edit_own" ? authorFindings(found.isOwn) : [];
  return [effect, ...(await around.checkOwn(found.repository)), ...notOwn];
}
