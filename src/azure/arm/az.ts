// Azure Resource Manager, read through `az`, which holds the login.
import * as v from "valibot";
import { failed, hasCode } from "../../platform/errors.ts";
import { parseJsonc } from "../../platform/jsonc.ts";
import { findProgram, type RunResult, run } from "../../platform/process.ts";
import { describeIssue } from "../../platform/validate.ts";
import { azFailure, badAnswer } from "./failure.ts";

const API_VERSION = "2024-10-01";
const TIMEOUT_MS = 120_000;
const BACK_OFF_SECONDS = [2, 8, 20];
const LONGEST_WAIT_SECONDS = 60;

export async function currentSubscription(): Promise<string> {
  const { code, stdout } = await az("account", "show", "--query", "id", "-o", "tsv");
  if (code !== 0) throw failed("azure-login", "You are not logged in to Azure.", "Run: az login");
  return stdout.trim();
}

/** `path` has no host, so that `az` picks the active cloud's. `what` names the resource in errors. */
export function getResource<Output>(
  path: string,
  schema: v.GenericSchema<unknown, Output>,
  what: string,
): Promise<Output> {
  return get(`${path}?api-version=${API_VERSION}`, schema, what);
}

/** Every page of a collection: `az rest` fetches only one. */
export async function listResources<Item>(
  path: string,
  item: v.GenericSchema<unknown, Item>,
  what: string,
): Promise<Item[]> {
  const schema = v.object({ value: v.nullish(v.array(item), []), nextLink: v.nullish(v.string()) });
  const followed = new Set<string>();
  let { value: items, nextLink } = await getResource(path, schema, what);
  while (nextLink) {
    if (followed.has(nextLink)) throw badAnswer(what, "its pages go round in a circle");
    followed.add(nextLink);
    const page = await get(nextLink, schema, what);
    items = items.concat(page.value);
    nextLink = page.nextLink;
  }
  return items;
}

async function get<Output>(url: string, schema: v.GenericSchema<unknown, Output>, what: string): Promise<Output> {
  const result = v.safeParse(schema, parseJsonc(await getText(url, what), `What az printed for ${what}`));
  if (!result.success) throw badAnswer(what, describeIssue(result.issues[0]));
  return result.output;
}

/** `az` does not print `Retry-After`, but a throttled answer's message often names the same time. */
async function getText(url: string, what: string): Promise<string> {
  for (let tries = 0; ; tries++) {
    const { code, stdout, stderr } = await az("rest", "--method", "get", "--url", url, "-o", "json");
    if (code === 0) return stdout;
    const failure = azFailure(stderr, what);
    const seconds = Number(/after '?(\d+)'? seconds/.exec(stderr)?.[1] ?? BACK_OFF_SECONDS[tries]);
    const mayRetry = tries < BACK_OFF_SECONDS.length && seconds <= LONGEST_WAIT_SECONDS;
    if (!mayRetry || !hasCode(failure, "azure-throttled")) throw failure;
    await Bun.sleep(seconds * 1000);
  }
}

function az(...args: string[]): Promise<RunResult> {
  if (!findProgram("az")) {
    throw failed("no-program", "The Azure CLI (az) is not installed.", "Install it, then run: az login");
  }
  return run(["az", ...args], { timeoutMs: TIMEOUT_MS });
}
