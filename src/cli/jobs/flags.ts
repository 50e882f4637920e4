// Arguments that the job commands share.
import { parseDuration } from "../../platform/duration.ts";
import { usage } from "../../platform/errors.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { repoFlag } from "../kit/flags.ts";

export const agentArgument = {
  type: "positional",
  required: true,
  complete: "agent",
  description: "The agent",
} as const;

export const jobArgument = { type: "positional", required: true, description: "The job's id or number" } as const;

export const templateArgument = { type: "positional", required: true, description: "The template's id" } as const;

export const repoFilterFlag = { ...repoFlag, description: "Only this repo (default: all)" } as const;

export function rootFilter(spec: string | undefined): string | undefined {
  return spec === undefined ? undefined : resolveRepo(spec).root;
}

export function durationFrom(flag: string, text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds !== null) return milliseconds;
  throw usage("bad-value", `${flag} takes a duration, not "${text}".`, "Write it as 90s, 10m or 1h30m.");
}
