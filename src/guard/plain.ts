// `allow` skips the agent's permission prompt for the whole line, so it is given only to a command in a plain form:
// one whose surroundings cannot make it run, or write, anything else.
import { realPath } from "../platform/paths.ts";
import { findProgram } from "../platform/process.ts";
import { isKnown, type ShellCommand } from "../shell-syntax/command.ts";
import { gitCommand } from "../shell-syntax/git-command.ts";

const PLAIN_WRAPPERS = ["command", "env", "nohup", "timeout"];
const PLAIN_VARIABLES = /^(GH_(REPO|HOST|PROMPT_DISABLED)|GIT_TERMINAL_PROMPT|NO_COLOR)=|^(GH_|GIT_)?PAGER=(cat)?$/;
const PLAIN_GIT_OPTIONS = ["-C", "-P", "--no-pager"];

export function isPlain(command: ShellCommand): boolean {
  const { words, wrappers, env, redirects } = command;
  return (
    isInstalledProgram(command) &&
    words.every(isKnown) &&
    wrappers.every((wrapper) => PLAIN_WRAPPERS.includes(wrapper)) &&
    Object.entries(env).every(([name, value = ""]) => PLAIN_VARIABLES.test(`${name}=${value}`)) &&
    redirects.every(({ path, writes }) => path === "/dev/null" || (!writes && path?.startsWith("/dev/") === false)) &&
    (gitCommand(command)?.options ?? []).every(({ name }) => PLAIN_GIT_OPTIONS.includes(name))
  );
}

/** The `cat` of `"$(cat <<'EOF' … EOF)"` is a way of quoting, and no part of the line. */
export function onlyQuotesText(command: ShellCommand): boolean {
  return command.program === "cat" && command.words.length === 1 && isKnown(command.input) && isPlain(command);
}

function isInstalledProgram({ program, words: [written = ""] }: ShellCommand): boolean {
  if (written === program) return true;
  const installed = written.startsWith("/") && findProgram(program);
  return !!installed && realPath(installed) === realPath(written);
}
