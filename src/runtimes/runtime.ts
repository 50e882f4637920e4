// What `wt` needs to know about an agent CLI. An optional member is a capability, which callers ask for in place of a name.

import type { Repo } from "../git/repo.ts";
import type { Environment } from "../platform/process.ts";
import type { Screen } from "../platform/terminal.ts";
import type { AgentCli, DirectHooks, PluginHost } from "./plugin-host.ts";

/** One of the registry, or one that the user's settings define. */
export type AgentName = string;

/** Where nothing chooses one. */
export const DEFAULT_AGENT: AgentName = "claude";

/** Jobs can also go to `shell`: a command with the prompt on its standard input. */
export type RuntimeName = AgentName;

/** One that is not an agent has no conversation and no login: its session is a command line. */
export function isAgent(runtime: RuntimeName): boolean {
  return runtime !== "shell";
}

/** From the narrowest to the widest. */
export const POLICIES = ["read-only", "workspace-write", "auto", "danger-full-access"] as const;
export type Policy = (typeof POLICIES)[number];

/** One start of an agent on a person's terminal. */
export type Launch = {
  cwd: string;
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

export type Usage = Record<keyof Tokens | "cost_usd", number | null>;
/** Those read from a cache are part of `input_tokens` too. */
export type Tokens = { input_tokens: number; cached_input_tokens: number; output_tokens: number };
export type FailureKind = "no-login" | "rate-limit" | "unknown-session" | "runtime-error";

/** What a line of a turn's output can say. */
export type TurnEvent =
  | { type: "session"; id: string }
  /** A `fragment` is text that the next one may go on from, in the middle of a word. */
  | { type: "text" | "fragment" | "tool" | "denied"; text: string }
  | { type: "usage"; usage: Usage }
  | { type: "failure"; kind: FailureKind; text: string };

export type TurnEnd = "finished" | "failed" | "interrupted";

/** What a line of a transcript can say. `id` is that of the model's response, and `total` the session's cost so far. */
export type Entry =
  | { type: "begin"; at: string; key: string }
  | { type: "prompt"; at: string; text: string }
  | { type: "reply"; at: string; id: string; text: string; isFinal: boolean }
  | { type: "tokens"; at: string; id: string; tokens: Tokens }
  | { type: "end"; at: string; outcome: TurnEnd; text?: string }
  | { type: "cost"; total: number };

/** The part of a runtime that jobs use. */
export type Headless = {
  /** The policies it can be held to. */
  policies: readonly Policy[];
  /** The command that signs in, for advice. */
  login: string | null;
  /** Whether the session is tied to another folder, and so cannot take a turn in this one. */
  belongsElsewhere?(session: string, cwd: string): boolean;
  command(turn: Turn): { argv: [program: string, ...args: string[]]; input: string; env?: Environment };
  /** What a stored session has used so far, of the figures that the CLI reports as running totals. */
  usedBefore?(session: string): Partial<Usage>;
  /** All that a stored session has used, for a CLI whose output has no totals. */
  storedUsage?(session: string): Usage | null;
  /** What the session's last turn was denied, for a CLI that can leave that out of its output. */
  deniedLast?(session: string): string[];
  /** Reads one line of standard output. Without it, all the output is the answer. */
  readLine?(line: string): TurnEvent[];
  /** Why a turn failed, from its standard error or its own report. */
  diagnose(text: string): FailureKind;
  /** The id of a stored session, given its id, its name or `last` (the newest begun in `cwd`). */
  resolveSession(reference: string, cwd: string): string | null;
};

/** The part of a runtime that works on a person's terminal. */
export type Interactive = {
  /** The arguments of a new session. `session` is its id, where the CLI lets the caller choose one. */
  start(launch: Launch): { args: string[]; session: string | null };
  /** For a CLI whose first message must be typed rather than passed: what it draws when it is ready for that. */
  readyToType?: RegExp;
  resume(session: string, launch: Launch): string[];
  /** The arguments that add this to its standing instructions. Null where they would replace the user's own. */
  instruct?(text: string, userArguments: string[]): string[] | null;
  /**
   * For a CLI that may end after one answer: whether this start takes a waiting message as its prompt. Such a CLI is
   * given its prompt as it stands.
   */
  takesMessage?(resumes: boolean): boolean;
  /** The stored session to resume: `known` if the CLI has it, else the first begun in `cwd` since that time. */
  findSession(cwd: string, since: Date, known: string | null): string | null;
  /** What it can be told only through variables. */
  environment?(launch: Launch): Environment;
  /** For a CLI that draws its prompt long before it is ready: how long to wait for its first hook before typing. */
  warmUpMs?: number;
  /** The arguments that hand an open session a message, with no key typed. */
  queue?(session: string, text: string): string[];
  /** For a CLI that runs commands in a sandbox: makes git work there, until the result is disposed of. */
  openSandbox?(checkout: Sandboxed): Promise<Sandbox>;
};

export type Sandboxed = { repo: Repo; path: string; gitDir: string };
export type Sandbox = AsyncDisposable & { writable: string[]; env: Environment };

/** `draft` is what has been typed, from the start of the box to the cursor's line. */
export type Prompt = { draft: string; empty: boolean; busy: boolean };

export type Dialog = {
  question: string;
  text: string;
  /** The keys that allow this once and that refuse, where its menu has them. */
  yes?: string;
  no?: string;
  /** It does not show what it asks about. */
  hidesSubject?: boolean;
};

/** The session that something came from. For a subagent, `id` is that of the session above it. */
export type CallerId = { id: string; isSubagent: boolean };

export type Runtime = AnyRuntime & {
  /** What a list of processes may call it. macOS gives the first 16 bytes of the name of the file that runs. */
  processName: RegExp;
  /** Its own folder of settings and sessions, and the variable that moves it. */
  home: { variable: string; folder(): string };
};

/** Also one of the settings, of which Coppice knows less. */
export type AnyRuntime = {
  /** As its makers write it. */
  title: string;
  /** What runs it, where that is not its name. */
  program?: string;
  interactive: Interactive;
  /** It reports nothing, so its turns are guessed from its screen. */
  isGuessed?: boolean;
  headless: Headless;
  /** How `wt plugin install` gives it hooks: one of these two. */
  plugin?: PluginHost;
  directHooks?: DirectHooks;
  /** The arguments with which it exits 0 only when it is signed in. */
  loginStatus?: string[];
  /** The file in its home from which it reads standing instructions. */
  conventionsFile?: string;
  /** The file in its home that takes a `statusLine` command. */
  statusLineFile?: string;
  /** How it tells its children which session they belong to. */
  caller?: {
    ofShell(): CallerId | null;
    /** From the `_meta` of an MCP call. */
    ofToolCall?(meta: unknown): CallerId | null;
  };
  /** What a running CLI says of itself, if that is newer than `since`: for one whose hooks miss a change. */
  ownState?(session: string, pid: number, since: string): "working" | "waiting" | "idle" | undefined;
  /** Asked of an idle session that may have a subagent in the background. */
  isBusyBetweenTurns?(session: string, pid: number): boolean;
  screen?: {
    /** Null when its prompt box is not showing, as behind a dialog. */
    read(screen: Screen): Prompt | null;
    /** For dialogs that are no numbered menu. */
    dialog?(screen: Screen): Dialog | null;
    /** The screen also tells when it is at work, so it can be trusted with no hook. */
    showsBusy: boolean;
  };
  /** For a CLI that has no transcripts, but commands that copy a session out of its database and into it. */
  archive?: {
    has(session: string): boolean;
    write(cli: AgentCli, session: string, file: string, cwd: string): Promise<void>;
    /** Adds to what it has of that session, which then resumes in `cwd`. It may change `file`. */
    read(cli: AgentCli, session: string, file: string, cwd: string): Promise<void>;
  };
  transcript?: {
    locate(session: string): string | undefined;
    readLine(line: string): Entry[];
    /** It has no line for a turn that ends well: a final reply, with nothing after it, stands for that. */
    omitsEnds?: boolean;
    /** The transcripts of the subagents of the session that has this one. */
    subagents?(path: string): string[];
    /** Where a transcript with this file name must be to be resumed in `cwd`. Null if no transcript of that session has such a name. */
    place?(session: string, file: string, cwd: string): string | null;
    /** For a CLI that notes a session's folder beside its transcript: notes `cwd` for the one that has been put at `path`. */
    tie?(session: string, path: string, cwd: string): void;
    /** Lets a session that worked in `from` be resumed in `to`. Its agent must have ended. Safe to repeat. */
    move?(session: string, from: string, to: string): void;
  };
};

export function sumTokens(all: Tokens[]): Tokens | null {
  const total = (key: keyof Tokens): number => all.reduce((sum, tokens) => sum + tokens[key], 0);
  if (all.length === 0) return null;
  return {
    input_tokens: total("input_tokens"),
    cached_input_tokens: total("cached_input_tokens"),
    output_tokens: total("output_tokens"),
  };
}
