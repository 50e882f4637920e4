// The stand-in `az`: one process for each call, over a cloud kept in a file. It refuses whatever it does not know.
// Usage: az.ts STATE_FOLDER ARG...
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Cloud, Refusal } from "./cloud.ts";

const HOST = "https://management.azure.com";
const ROUTE =
  /^\/subscriptions\/([^/]+)(?:\/resourceGroups\/([^/]+))?\/providers\/Microsoft\.MachineLearningServices\/workspaces(?:\/([^/]+)\/computes(?:\/([^/]+))?)?$/;
const PAGE_SIZE = 2;
const CODES: Record<Refusal, string> = {
  Unauthorized: "ExpiredAuthenticationToken",
  Forbidden: "AuthorizationFailed",
  "Not Found": "ResourceNotFound",
  "Too Many Requests": "TooManyRequests",
  "Bad Request": "InvalidApiVersionParameter",
};

const [folder = "", ...args] = process.argv.slice(2);
const cloud: Cloud = JSON.parse(readFileSync(join(folder, "cloud.json"), "utf8"));
appendFileSync(join(folder, "calls"), `${args.join(" ")}\n`);

function fail(message: string): never {
  console.error(`ERROR: ${message}`);
  process.exit(1);
}

function refuse(phrase: Refusal): never {
  const wait =
    phrase === "Too Many Requests" ? ` Please try again after '${cloud.throttle?.seconds ?? 300}' seconds.` : "";
  fail(`${phrase}(${JSON.stringify({ error: { code: CODES[phrase], message: `The request was refused.${wait}` } })})`);
}

function unknown(): never {
  appendFileSync(join(folder, "unknown"), `${args.join(" ")}\n`);
  console.error(`ERROR: unrecognized arguments: ${args.join(" ")}`);
  process.exit(2);
}

const same = (a: string, b: string) => a.toLowerCase() === decodeURIComponent(b).toLowerCase();

function page(url: URL, items: object[]) {
  const skip = Number(url.searchParams.get("$skip") ?? 0);
  const end = skip + PAGE_SIZE;
  const nextLink = end < items.length ? `${HOST}${url.pathname}?api-version=2024-10-01&$skip=${end}` : null;
  return { value: items.slice(skip, end), nextLink };
}

function get(url: URL) {
  const [matched, subscription = "", group, name, compute] = ROUTE.exec(url.pathname) ?? [];
  const strayParameter = [...url.searchParams.keys()].some((key) => key !== "api-version" && key !== "$skip");
  if (!matched || url.origin !== HOST || strayParameter || !group !== !name) unknown();
  if (url.searchParams.get("api-version") !== "2024-10-01") refuse("Bad Request");
  if (!cloud.subscriptions.includes(subscription)) refuse("Not Found");
  const workspaces = cloud.workspaces.filter((workspace) => workspace.subscription === subscription);
  if (!group || !name) {
    const id = (group: string, name: string) =>
      `/subscriptions/${subscription}/resourceGroups/${group}/providers/Microsoft.MachineLearningServices/workspaces/${name}`;
    return page(
      url,
      workspaces.map(({ group, name }) => ({ id: id(group, name), name })),
    );
  }
  const workspace = workspaces.find((each) => same(each.group, group) && same(each.name, name)) ?? refuse("Not Found");
  if (workspace.refusal) refuse(workspace.refusal);
  if (!compute) return page(url, workspace.computes);
  return workspace.computes.find((each) => same(each.name, compute)) ?? refuse("Not Found");
}

const is = (...expected: string[]) => Bun.deepEquals(args, expected);
const url = args[4] ?? "";
const asksAccount = is("account", "show", "--query", "id", "-o", "tsv");
if (!asksAccount && !is("rest", "--method", "get", "--url", url, "-o", "json")) unknown();
if (cloud.login === "none") fail("Please run 'az login' to setup account.");
if (asksAccount) console.log(cloud.subscriptions[0]);
else if (cloud.login === "expired") fail("AADSTS700082: The refresh token has expired due to inactivity.");
else if (readFileSync(join(folder, "calls"), "utf8").split(`${url} -o`).length - 1 <= (cloud.throttle?.times ?? 0))
  refuse("Too Many Requests");
else console.log(JSON.stringify(get(new URL(url, HOST)), null, 2));
