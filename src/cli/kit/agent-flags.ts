// The flags that say which agent works on a task, and on what.

import type { TaskEdit } from "../../model/tasks.ts";
import { usage } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { definedNames } from "../../runtimes/runtimes.ts";
import { TASK_AGENTS } from "../../tasks/settings.ts";
import type { Task } from "../../tasks/task.ts";
import type { Parsed } from "./arguments.ts";

export const agentFlags = {
  prompt: { type: "string", alias: "p", valueHint: "text", description: "The brief: what the agent should do" },
  "prompt-file": {
    type: "string",
    valueHint: "file|-",
    complete: "file",
    description: "Read the brief from a file or stdin",
  },
  agent: {
    type: "string",
    alias: "a",
    options: TASK_AGENTS,
    more: definedNames,
    description: "The agent (default: $WT_AGENT, else claude)",
  },
  model: { type: "string", alias: "m", description: "The agent's model" },
} as const;

type AgentArguments = Parsed<typeof agentFlags>;

export function briefFrom({
  prompt,
  "prompt-file": file,
}: Pick<AgentArguments, "prompt" | "prompt-file">): string | undefined {
  if (prompt !== undefined && file !== undefined)
    throw usage("conflict", "--prompt and --prompt-file both give the brief.", "Pass one of them.");
  checkSize(Buffer.byteLength(prompt ?? ""), LIMITS.text, "The brief");
  return file === undefined ? prompt : readText(file, LIMITS.text);
}

/** What the flags change in an existing task. A new brief or another agent means a new session. */
export function agentEdit(task: Task, args: AgentArguments): TaskEdit {
  const brief = briefFrom(args);
  if (brief === undefined && args.agent === undefined && args.model === undefined) return {};
  const agent = args.agent ?? task.agent;
  const sameAgent = agent === task.agent;
  const model = args.model ?? (sameAgent ? task.model : null);
  return { brief, agent, model, launch: sameAgent && brief === undefined ? task.launch : null };
}
