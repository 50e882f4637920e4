import type { Repo } from "../../git/repo.ts";
import type { Session } from "../../model/sessions.ts";
import { resolveRepo } from "../../tasks/repos.ts";

/** How long a question waits for the person. */
export const ANSWER_SECONDS = 600;

/** Who is calling a tool. */
export type Caller = {
  /** Null when the client neither names its session nor has run a hook. */
  session: Session | null;
  /** The worktree that it is bound to, or else where it was started. */
  directory: string;
  isSubagent: boolean;
  /** Puts a question to the person. False also when there is no one to ask. */
  confirm(question: string): Promise<boolean>;
};

type Parameters = Record<string, { description: string; required?: boolean }>;
type Input<Declared extends Parameters> = {
  [Name in keyof Declared]: Declared[Name] extends { required: true } ? string : string | undefined;
};

export type McpTool<Declared extends Parameters = Parameters> = {
  name: string;
  description: string;
  /** Each is a string. The server refuses a call that lacks a required one or has an unknown one. */
  parameters: Declared;
  /** The result reaches the model as JSON; an error, as its cause and next step. */
  call(input: Input<Declared>, caller: Caller): unknown;
};

export function mcpTool<const Declared extends Parameters>(tool: McpTool<Declared>): McpTool {
  return tool as McpTool;
}

/** The driver works beside the repositories and in none of them, so it must be able to name one. */
export const REPO_PARAMETER = { description: "A repository's path or name (default: the one you are in)" } as const;

export function repoOf(named: string | undefined, { directory }: Caller): Repo {
  return resolveRepo(named, directory);
}
