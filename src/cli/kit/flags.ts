// Arguments that many commands share.
export const jsonFlag = { type: "boolean", description: "Print one JSON document" } as const;

export const repoFlag = {
  type: "string",
  alias: "r",
  valueHint: "repo",
  complete: "repo",
  description: "A path, a name from `wt repos`, or owner/repo (default: the repo you are in)",
} as const;

export const taskArgument = { type: "positional", required: true, complete: "task", description: "The task" } as const;

export const optionalTaskArgument = {
  type: "positional",
  complete: "task",
  description: "The task (default: the one you are in)",
} as const;

export const optionalTasksArgument = {
  ...optionalTaskArgument,
  multiple: true,
  description: "The tasks (default: the one you are in)",
} as const;

export const onlyFlag = { type: "boolean", description: "Of a set, only the member in this repo" } as const;

export const ruleFlags = {
  allow: {
    type: "string",
    multiple: true,
    valueHint: "path",
    description: "Let it write only under this prefix or glob",
  },
  forbid: {
    type: "string",
    multiple: true,
    valueHint: "path",
    description: "Never let it write under this prefix or glob",
  },
  verify: {
    type: "string",
    multiple: true,
    valueHint: "command",
    description: "A check that must pass before it lands",
  },
} as const;

export const reviewFlag = {
  type: "string",
  multiple: true,
  valueHint: "agent",
  description: "On autopilot, it needs this agent's approval: a CLI such as codex, or a registered one",
} as const;
