// Reads a `gh api` call as the request that it sends.
import { type ShellCommand, UNKNOWN } from "../../shell-syntax/command.ts";
import { hasOption, type Option, optionValues, splitArguments, splitPair } from "../../shell-syntax/options.ts";
import type { Finding } from "../rules.ts";
import type { Surroundings } from "../surroundings.ts";
import { type Body, judgeRequest, parseBody } from "./request.ts";
import { checkSentFile, sentText } from "./sent-files.ts";
import { hostOf } from "./target.ts";

const TYPED_FIELDS = ["-F", "--field"];
const FIELDS = ["-f", "--raw-field", ...TYPED_FIELDS];
const VALUED = [
  ...FIELDS,
  ..."-X --method -H --header --input --hostname -q --jq -t --template -p --preview --cache".split(" "),
];

export async function judgeApi(command: ShellCommand, surroundings: Surroundings): Promise<Finding[]> {
  const split = splitArguments(command.words.slice(1), VALUED);
  const [, endpoint] = split.operands;
  if (endpoint === undefined || hasOption(split, "-h", "--help")) return [];
  const fields = split.options.filter(({ name }) => FIELDS.includes(name));
  const input = optionValues(split, "--input").at(-1);
  const read = (file: string): string => sentText(file, command, surroundings);
  const overrides = optionValues(split, "-H", "--header").flatMap(
    (header) => /^x-http-method-override:\s*(.*)$/i.exec(header)?.[1] ?? [],
  );
  const method = [...optionValues(split, "-X", "--method"), ...overrides].at(-1);
  const request = {
    host: optionValues(split, "--hostname").at(-1)?.toLowerCase() ?? hostOf(command),
    endpoint,
    method: method?.toUpperCase() ?? (fields.length > 0 || input !== undefined ? "POST" : "GET"),
    body: (): Body => (input === undefined ? fieldsBody(fields, read) : parseBody(read(input))),
  };
  const files = [...fields.flatMap((field) => fileOf(field) ?? []), ...(input === undefined ? [] : [input])];
  const findings = await judgeRequest(request, command, surroundings);
  return [...findings, ...files.flatMap((file) => checkSentFile(file, command, surroundings))];
}

function fileOf({ name, value: pair = "" }: Option): string | undefined {
  const [, value] = splitPair(pair);
  return TYPED_FIELDS.includes(name) && value?.startsWith("@") ? value.slice(1) : undefined;
}

/** `key[inner]=value` nests. A field whose name is unknown could be any field, and so makes the body unknown. */
function fieldsBody(fields: Option[], read: (file: string) => string): Body {
  const body: Record<string, unknown> = {};
  for (const field of fields) {
    const [key, written] = splitPair(field.value ?? "");
    if (key.includes(UNKNOWN)) return null;
    const file = fileOf(field);
    const value = file === undefined ? written : read(file);
    const [, outer, inner] = /^(\w+)\[(\w+)\]$/.exec(key) ?? [];
    if (outer && inner) body[outer] = Object.assign({}, body[outer], { [inner]: value });
    else body[key] = value;
  }
  return body;
}
