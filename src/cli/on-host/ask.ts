// For the commands that need a host's answer here, rather than on the screen.
import * as v from "valibot";
import { validate } from "../../platform/validate.ts";
import { HostTask } from "../../remote/fetch.ts";
import { type agentFlags, briefFrom } from "../kit/agent-flags.ts";
import type { Parsed } from "../kit/arguments.ts";
import { HostFailure, passingStreams, runThere } from "./forward.ts";

/** Runs a command that prints JSON. Its remarks and its failure reach the person as they are. */
export async function askHost<Schema extends v.GenericSchema>(
  host: string,
  schema: Schema,
  argv: string[],
): Promise<v.InferOutput<Schema>> {
  const chunks: Uint8Array[] = [];
  const streams = { ...passingStreams(), onOutput: (bytes: Uint8Array) => void chunks.push(bytes) };
  const code = await runThere(host, argv, streams);
  const output = Buffer.concat(chunks).toString();
  if (code !== 0) throw new HostFailure(code, output);
  const json = v.pipe(v.string(), v.parseJson(), schema);
  return validate(json, output, `The answer from ${host}`);
}

export function describeOnHost(host: string, { name, repo }: { name: string; repo?: string }): Promise<HostTask> {
  return askHost(host, HostTask, ["remote", "describe", ...(repo === undefined ? [] : [`--repo=${repo}`]), "--", name]);
}

/** The same arguments, with a brief that is in a file here given as text. */
export function withBriefRead<Arguments extends Omit<Parsed<typeof agentFlags>, "agent">>(args: Arguments): Arguments {
  return { ...args, prompt: briefFrom(args), "prompt-file": undefined };
}
