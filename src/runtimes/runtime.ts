export const AGENT_NAMES = ["claude", "codex", "kimi"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** One start of an agent on a person's terminal. */
export type Launch = {
  /** The first message of a new session; "" for none. */
  prompt: string;
  model: string | null;
  /** The user's own extra arguments. */
  args: string[];
  /** Folders beyond the working directory that a sandboxed agent must write: git's, to commit from a worktree. */
  writable: string[];
  /** Folders beyond the working directory that the agent must read without asking. */
  readable: string[];
};

/** What `wt` needs to know about one agent CLI. */
export type Runtime = {
  name: AgentName;
  /** The arguments of a new session. `session` is its id, where the CLI lets the caller choose one. */
  start(launch: Launch): { args: string[]; session: string | null };
  /** For a CLI whose first message must be typed rather than passed: what it draws when it is ready for that. */
  readyToType?: RegExp;
  resume(session: string, launch: Launch): string[];
  /** The stored session to resume: `known` if the CLI has it, else the first begun in `cwd` since that time. */
  findSession(cwd: string, since: Date, known: string | null): string | null;
};
