import { jsonFlag, repoFlag } from "./flags.ts";

export const moveArguments = {
  "tasks-and-host": {
    type: "positional",
    multiple: true,
    required: true,
    complete: "task-or-host",
    description: "The tasks (default: the one you are in), and last the host, or local",
  },
  now: { type: "boolean", description: "Cut off a turn under way; the agent carries on there" },
  "with-ignored": {
    type: "boolean",
    description: "Take its ignored files too, such as .env, but not its dependencies",
  },
  "no-row": { type: "boolean", description: "Open no row on this machine" },
  clone: { type: "boolean", description: "If the host has no clone, make one from ours without asking" },
  into: { type: "string", valueHint: "repo", description: "The repository there (default: the one of the same name)" },
  repo: repoFlag,
  json: jsonFlag,
} as const;
