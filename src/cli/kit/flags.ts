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
