// How a runtime's hooks speak. A dialect is loaded before every tool call, without the rest of its runtime, so it
// imports no package and not node:fs.

export const EVENT_NAMES = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
  "Notification",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "Interrupt",
  "SessionEnd",
  "WorktreeCreate",
  "WorktreeRemove",
] as const;
export type EventName = (typeof EVENT_NAMES)[number];

/** What every CLI sends, as far as Coppice reads it. */
export type Payload = {
  hook_event_name: EventName;
  session_id: string;
  cwd: string;
  agent_id?: string;
  source?: string;
  notification_type?: string;
  stop_hook_active: boolean;
  tool_name?: string;
  tool_input: Record<string, unknown>;
  tool_response: Record<string, unknown>;
  name?: string;
  worktree_path?: string;
  transcript_path?: string;
  /** The CLI's id for the turn, as its transcript has it. */
  turn?: string;
  /** UserPromptSubmit. */
  prompt?: string;
  /** Stop. */
  last_assistant_message?: string;
  /** At a turn's end, from a CLI that has no transcript to read them in. */
  tokens?: { input_tokens: number; cached_input_tokens: number; output_tokens: number };
  /** StopFailure: what went wrong, in the CLI's words. */
  failure?: string;
  /** At a Stop: the commands and subagents that go on in the background, and will start another turn. */
  background?: number;
  /** A subagent is among those. */
  hasBackgroundAgent?: boolean;
};

/** Paths are absolute, with the binding applied and neither links nor `..` resolved. */
export type ToolCall =
  { kind: "shell"; command: string; cwd: string } | { kind: "edit"; paths: string[] } | { kind: "other"; tool: string };

export type ShellTools = Record<string, "posix" | "powershell">;

/** A call of the CLI's own tool to enter or leave a worktree. `reached` is known once it has run. */
export type OwnMove = { kind: "enter"; name?: string; path?: string; reached?: string } | { kind: "exit" };

/** Each part counts only on the events that can carry it. */
export type HookAnswer = {
  /** PreToolUse: refuse the call, and tell the model why. */
  deny?: string;
  /** Stop: make the model go on, with this as its next message. */
  block?: string;
  /** SessionStart, UserPromptSubmit, PreToolUse, PostToolUse and SubagentStart: text for the model. */
  context?: string;
  /** Text for the person. */
  warning?: string;
};

/** What only the binding may say, besides what any handler may. */
export type WholeAnswer = HookAnswer & {
  /** PreToolUse of an own move: put this question to the person. */
  ask?: string;
  /** PermissionRequest of an own move. */
  approve?: boolean;
  /** PreToolUse: the call's new input. */
  input?: object;
};

export type Reply = { stdout?: string; stderr?: string; code?: number };

/** What a CLI leaves in the environment of its commands. */
export type Traces = {
  /** The names that describe its session. Its settings begin alike, such as CLAUDE_CODE_OAUTH_TOKEN, and must stay. */
  session?: RegExp;
  /**
   * What it sets so that its commands never wait for a person. A person may set the same, so `sign` must hold.
   * `gitSettings` is how many it adds to the end of those in GIT_CONFIG_COUNT.
   */
  imposed?: {
    sign(env: Record<string, string | undefined>): unknown;
    values: Record<string, string>;
    gitSettings?: number;
  };
  /** The folders that it adds to PATH. */
  helpers?: RegExp;
};

/** With neither `ownMoves` nor `rewriteCall`, a session stays where it was started. */
export type HookDialect = {
  /** Throws when the fields are not those of an event that Coppice follows. */
  parse(fields: Record<string, unknown>): Payload;
  /** For a CLI with names of its own: the same fields under those of `Payload`. `parse` includes this. */
  normalize?(fields: Record<string, unknown>): Record<string, unknown>;
  /** Its turns are read from a transcript, and its hooks do not say which of those they are about. */
  keepsTranscript?: boolean;
  /** Every tool that runs its `command` in a shell, by the name that a hook is given, with that shell's language. */
  shellTools: ShellTools;
  /** Null for an event that is about no tool. */
  toolCall(payload: Payload, directory: string): ToolCall | null;
  /** The events whose `context` reaches the model. */
  contextEvents: readonly EventName[];
  /** Leaves out what the event cannot carry. */
  reply(name: EventName, answer: WholeAnswer): Reply;
  /** A hook's "allow" spares the person a question. */
  heedsAllow?: boolean;
  /** For a CLI that moves its sessions itself, and returns to an entered worktree on resume. */
  ownMoves?: {
    read(payload: Payload): OwnMove | null;
    /** Whether a worktree of this name is for a subagent alone, which leaves the session where it is. */
    isForSubagent(name: string): boolean;
  };
  /** For a CLI that cannot move: a call's input, aimed at `directory`. Undefined for a tool that takes no path. */
  rewriteCall?(payload: Payload, directory: string): object | undefined;
  /** Whether the process with this command line serves many terminals, and has the environment of the first. */
  isSharedServer?(commandLine: string): boolean;
  traces?: Traces;
};
