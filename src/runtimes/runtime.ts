export const AGENT_NAMES = ["claude", "codex", "kimi"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** Jobs can also go to `shell`: a command with the prompt on its standard input. */
export const RUNTIME_NAMES = [...AGENT_NAMES, "shell"] as const;
export type RuntimeName = (typeof RUNTIME_NAMES)[number];

/** From the narrowest to the widest. */
export const POLICIES = ["read-only", "workspace-write", "auto", "danger-full-access"] as const;
export type Policy = (typeof POLICIES)[number];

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

/** One prompt and its answer, with nobody at a terminal. */
export type Turn = {
  prompt: string;
  cwd: string;
  policy: Policy;
  model: string | null;
  /** The session to continue; null begins one. For `shell`, the command. */
  session: string | null;
  /** Leave that session as it is and continue a copy. */
  fork: boolean;
  /** Where to put a prompt that the CLI cannot take directly. */
  promptFile: string;
};

export type Usage = { input_tokens: number | null; output_tokens: number | null; cost_usd: number | null };
export type FailureKind = "no-login" | "rate-limit" | "unknown-session" | "runtime-error";

/** What a line of a turn's output can say. */
export type TurnEvent =
  | { type: "session"; id: string }
  | { type: "text" | "tool" | "denied"; text: string }
  | { type: "usage"; usage: Usage }
  | { type: "failure"; kind: FailureKind; text: string };

/** The part of a runtime that jobs use. */
export type Headless = {
  /** The policies it can be held to. */
  policies: readonly Policy[];
  /** The command that signs in, for advice. */
  login: string | null;
  /** Whether the session is tied to another folder, and so cannot take a turn in this one. */
  belongsElsewhere?(session: string, cwd: string): boolean;
  command(turn: Turn): { argv: [program: string, ...args: string[]]; input: string };
  /** What a stored session has used so far, of the figures that the CLI reports as running totals. */
  usedBefore?(session: string): Partial<Usage>;
  /** What the session's last turn was denied, for a CLI that can leave that out of its output. */
  deniedLast?(session: string): string[];
  /** Reads one line of standard output. Without it, all the output is the answer. */
  readLine?(line: string): TurnEvent[];
  /** Why a turn failed, from its standard error or its own report. */
  diagnose(text: string): FailureKind;
  /** The id of a stored session, given its id, its name or `last` (the newest begun in `cwd`). */
  resolveSession(reference: string, cwd: string): string | null;
};

/** What `wt` needs to know about one agent CLI. */
export type Runtime = Headless & {
  name: AgentName;
  /** The arguments of a new session. `session` is its id, where the CLI lets the caller choose one. */
  start(launch: Launch): { args: string[]; session: string | null };
  /** For a CLI whose first message must be typed rather than passed: what it draws when it is ready for that. */
  readyToType?: RegExp;
  resume(session: string, launch: Launch): string[];
  /** The stored session to resume: `known` if the CLI has it, else the first begun in `cwd` since that time. */
  findSession(cwd: string, since: Date, known: string | null): string | null;
};
