import * as v from "valibot";
import { failed } from "./errors.ts";

/** Checks outside input against a schema. The error names `source` (a path, say) and the field. */
export function validate<Schema extends v.GenericSchema>(
  schema: Schema,
  data: unknown,
  source: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, data);
  if (result.success) return result.output;
  // A misspelt key also leaves a required one missing; the misspelling is the cause.
  const issue = result.issues.find(({ expected }) => expected === "never") ?? result.issues[0];
  throw failed("invalid", `${source}: ${describeIssue(issue)}.`, "Correct it and run the command again.");
}

export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const field = (issue.path ?? [])
    .map(({ key }) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("")
    .replace(/^\./, "");
  if (issue.expected === "never") return `${field} is not a known key`;
  if (field && issue.input === undefined) return `${field} is required`;
  const stock = issue.message.startsWith("Invalid ") && issue.expected;
  const problem = stock ? `expected ${issue.expected} but found ${issue.received.slice(0, 80)}` : issue.message;
  return field ? `${field}: ${problem}` : problem;
}
