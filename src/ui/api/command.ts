// Runs one of `wt`'s own commands, for the actions that are a whole command: the page then cannot differ from it.

import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { toolPath } from "../../platform/paths.ts";
import { lastLine, run } from "../../platform/process.ts";
import { withoutFlags } from "../problem.ts";
import type { Context } from "./context.ts";

const Json = v.pipe(v.string(), v.parseJson());
const Failure = v.pipe(
  Json,
  v.object({ error: v.object({ code: v.string(), message: v.string(), next: v.string() }) }),
);

type Line = {
  words: string[];
  /** One that is empty or false is left out. */
  flags?: Record<string, string | number | boolean | undefined>;
  operands: string[];
  input?: string;
};

/** `remarks` are its warnings. A failure is thrown as the command words it. */
export async function runCommand<Value>(
  { words, flags = {}, operands, input = "" }: Line,
  schema: v.GenericSchema<unknown, Value>,
  { cwd }: Context,
): Promise<{ value: Value; remarks: string[] }> {
  const given = Object.entries(flags).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  const argv = [toolPath("wt"), ...words, ...given, "--json", "--", ...operands];
  const { stdout, stderr } = await run(argv, { cwd, input });
  const failure = v.safeParse(Failure, stdout);
  if (failure.success) {
    const { code, message, next } = failure.output.error;
    throw failed(code, message, next);
  }
  const answer = v.safeParse(v.pipe(Json, schema), stdout);
  if (!answer.success)
    throw failed("no-answer", `wt ${words.join(" ")} gave no answer: ${lastLine(stderr)}`, "See how things stand.");
  const remarks = [...stderr.matchAll(/^(?:warning|error): (.*(?:\n {2}.*)*)/gm)].flatMap(
    ([, text = ""]) => withoutFlags(text) || [],
  );
  return { value: answer.output, remarks };
}
