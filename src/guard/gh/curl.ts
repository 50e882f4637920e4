import type { ShellCommand } from "../../shell-syntax/command.ts";
import { hasOption, optionValues, splitArguments } from "../../shell-syntax/options.ts";
import type { Finding } from "../rules.ts";
import type { Surroundings } from "../surroundings.ts";
import { type Body, judgeRequest, parseBody } from "./request.ts";
import { sentText } from "./sent-files.ts";
import { GITHUB } from "./target.ts";

const DATA = ["-d", "--data", "--data-raw", "--data-binary", "--json"];
const VALUED = [...DATA, ..."-X --request --url -H --header -u --user -o --output -A -e -w -m".split(" ")];

/** A request that curl sends to GitHub's API is denied where `gh api` would be, and is never approved. */
export async function curlOutcome(command: ShellCommand, surroundings: Surroundings): Promise<Finding[]> {
  const split = splitArguments(command.words.slice(1), VALUED);
  const urls = [...split.operands, ...optionValues(split, "--url")];
  const endpoint = urls.find((url) => /^https:\/\/api\.github\.com\//i.test(url));
  if (endpoint === undefined) return [];
  const data = optionValues(split, ...DATA).at(-1);
  const implied = data === undefined || hasOption(split, "-G", "--get") ? "GET" : "POST";
  const method = optionValues(split, "-X", "--request").at(-1)?.toUpperCase() ?? implied;
  const body = (): Body =>
    parseBody(data?.startsWith("@") ? sentText(data.slice(1), command, surroundings) : (data ?? "{}"));
  const findings = await judgeRequest({ host: GITHUB, endpoint, method, body }, command, surroundings);
  return findings.filter(({ rule }) => surroundings.policy.answer(rule) === "deny");
}
