// The template format: Markdown instructions under YAML front matter.

import * as v from "valibot";
import { failed, messageOf, usage } from "../../platform/errors.ts";
import { describeIssue } from "../../platform/validate.ts";
import { agentNameOr } from "../../runtimes/runtimes.ts";
import { ACTIONS } from "../queue/job.ts";
import { oneOf } from "../settings.ts";

const ID = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;
const ID_RULE = "lower-case words joined by single dashes";

const Text = v.pipe(v.string(), v.trim(), v.nonEmpty("must not be blank"));

function listOf<Item extends v.GenericSchema>(item: Item): v.GenericSchema<unknown, v.InferOutput<Item>[]> {
  return v.pipe(v.array(item), v.nonEmpty("must not be empty"));
}

const FrontMatter = v.object({
  id: v.pipe(v.string(), v.regex(ID, `must be ${ID_RULE}`)),
  name: Text,
  description: Text,
  kind: v.literal("agent-template"),
  version: v.literal(1),
  capabilities: listOf(oneOf(ACTIONS)),
  runtime_compatibility: listOf(agentNameOr("shell")),
  tags: listOf(Text),
  inputs: listOf(Text),
  outputs: listOf(Text),
  evaluation: v.optional(v.record(v.string(), v.string())),
});

export type Template = v.InferOutput<typeof FrontMatter> & { body: string };

/** A template with the tag `captured-workflow` needs all of these. */
export const CAPTURE_HEADINGS = [
  "Role",
  "When To Use",
  "Workflow",
  "Inputs And Context",
  "Commands And Tools",
  "Output Contract",
  "Safety Rules",
  "Examples",
  "Non-Goals",
];

export function checkedTemplateId(id: string): string {
  if (ID.test(id)) return id;
  throw usage("bad-name", `"${id}" cannot name a template.`, `Use ${ID_RULE}: frontend-reviewer`);
}

/** Requires valid front matter and a body. `source` names the file in errors. */
export function parseTemplate(content: string, source: string): Template {
  const read = readTemplate(content);
  if ("body" in read) return read;
  throw failed("invalid-template", `${source}: ${read.join("; ")}.`, "Correct it and run the command again.");
}

/** Everything that is wrong with a template, unfinished text included. */
export function templateProblems(content: string): string[] {
  const read = readTemplate(content);
  if (!("body" in read)) return read;
  const { Lexer }: typeof import("marked") = require("marked");
  const tokens = new Lexer().blockTokens(read.body);
  const headings = tokens.flatMap((token) =>
    token.type === "heading" && token.depth === 2 ? [token.text.toLowerCase()] : [],
  );
  const required = read.tags.includes("captured-workflow") ? CAPTURE_HEADINGS : [];
  return [
    read.body.startsWith("# ") ? [] : 'the body must open with a "# " title',
    /\bTODO\b/i.test(read.body) ? "the body still says TODO" : [],
    /<template name>/i.test(read.body) ? "the body still says <template name>" : [],
    required.flatMap((title) => (headings.includes(title.toLowerCase()) ? [] : `the heading "## ${title}" is missing`)),
  ].flat();
}

function readTemplate(content: string): Template | string[] {
  const text = content.replace(/\r\n?/g, "\n").trimStart();
  const match = /^---[ \t]*\n(.*?)^---[ \t]*$/msy.exec(text);
  if (!match) return ["it must open with front matter between two --- lines"];
  let data: unknown;
  try {
    data = Bun.YAML.parse(match[1] ?? "");
  } catch (error) {
    return [`the front matter is not valid YAML (${messageOf(error)})`];
  }
  const parsed = v.safeParse(FrontMatter, data ?? {});
  if (!parsed.success) return parsed.issues.map(describeIssue);
  const body = text.slice(match[0].length).trim();
  return body === "" ? ["the body is empty"] : { ...parsed.output, body };
}
