// Judges a command line: walks it, finds what each command does on GitHub, and applies the policy.
import { asWtError } from "../platform/errors.ts";
import { type ShellCommand, UNKNOWN } from "../shell-syntax/command.ts";
import { walkShell } from "../shell-syntax/walk.ts";
import { gitOutcome } from "./git/outcome.ts";
import { looksGoverned } from "./mentions.ts";
import { isPlain, onlyQuotesText } from "./plain.ts";
import { type Doing, Surroundings } from "./surroundings.ts";
import { cannotJudge, lineVerdict, type PartVerdict, partVerdict, unjudged, type Verdict } from "./verdict.ts";
import { wtOutcome } from "./wt-pr.ts";

type Script = Exclude<Doing, unknown[]>;

const MOST_ALIAS_DEPTH = 10;
const MOST_JUDGED = 500;
const MOST_PUSHED_WORDS = 5000;
/** An agent runs the command when its hook times out, so the guard must answer first. */
const DEADLINE_MS = 8000;
const ON_ITS_OWN = "Run the git or gh command on its own.";

/** Never throws: a failure denies a line that is governed, and gives any other no answer. */
export async function judgeLine(line: string, cwd: string): Promise<Verdict> {
  const judge = new Judge(new Surroundings(cwd));
  const late = Promise.withResolvers<Verdict>();
  const timer = setTimeout(() => late.resolve(judge.giveUp(line, "It took too long.", ON_ITS_OWN)), DEADLINE_MS);
  try {
    return await Promise.race([judge.line(line), late.promise]);
  } catch (error) {
    const { message, details } = asWtError(error);
    return judge.giveUp(line, message, details.next);
  } finally {
    clearTimeout(timer);
  }
}

class Judge {
  readonly #parts: PartVerdict[] = [];
  #judged = 0;
  #pushedWords = 0;
  #complete = true;
  #exact = true;

  constructor(private readonly surroundings: Surroundings) {}

  async line(line: string): Promise<Verdict> {
    await this.#script({ script: line, cwd: this.surroundings.cwd });
    const verdict = lineVerdict(this.#parts);
    if (verdict.verdict === "deny") return verdict;
    if (!this.#complete)
      return this.giveUp(line, "It is not valid bash, or is too long or deep to follow.", ON_ITS_OWN);
    if (verdict.verdict === "none" || this.#exact) return verdict;
    return { ...verdict, verdict: "none", reason: "A part of this line is known only when it runs." };
  }

  giveUp(line: string, cause: string, next: string): Verdict {
    if (this.#judged > 0 || this.#pushedWords > 0 || looksGoverned(line)) return cannotJudge(cause, next);
    return { verdict: "none", rule: null, reason: cause, parts: [] };
  }

  async #script({ script, cwd, env }: Script, alias?: ShellCommand, depth = 0): Promise<void> {
    const { commands, complete, exact } = walkShell(script, cwd, { ...process.env, ...alias?.env, ...env });
    this.#complete &&= complete;
    this.#exact &&= exact && (!alias || isPlain(alias));
    for (const found of commands) {
      if (this.#parts.at(-1)?.verdict === "deny") return;
      const isPush = found.program.startsWith("git") && found.words.some((word) => /(push|send-pack)$/.test(word));
      if (isPush) this.#pushedWords += found.words.length;
      if (this.#judged > MOST_JUDGED || this.#pushedWords > MOST_PUSHED_WORDS || depth > MOST_ALIAS_DEPTH) {
        this.#complete = false;
        return;
      }
      const command = alias ? startedBy(alias, found, env) : found;
      const pending = outcomeOf(command, this.surroundings);
      const outcome = pending ? await pending : [];
      if (Array.isArray(outcome)) this.#record(command, outcome);
      else await this.#script(outcome, command, depth + 1);
    }
  }

  #record(command: ShellCommand, findings: Extract<Doing, unknown[]>): void {
    if (onlyQuotesText(command)) return;
    this.surroundings.noteRun(command);
    if (findings.length === 0) {
      this.#parts.push(unjudged(command));
      return;
    }
    this.#judged++;
    const part = partVerdict(command, findings, this.surroundings.policy.answer);
    const withheld = part.verdict === "allow" && !isPlain(command);
    this.#parts.push(
      withheld ? { ...part, verdict: "none", reason: `${part.reason} It is not in a plain form.` } : part,
    );
  }
}

function outcomeOf(command: ShellCommand, surroundings: Surroundings): Promise<Doing> | null {
  switch (command.program) {
    case "git":
    case "git-push":
      return gitOutcome(command, surroundings);
    case "gh":
      return import("./gh/outcome.ts").then(({ ghOutcome }) => ghOutcome(command, surroundings));
    case "curl":
      return import("./gh/curl.ts").then(({ curlOutcome }) => curlOutcome(command, surroundings));
    case "wt":
      return wtOutcome(command, surroundings);
    default:
      return null;
  }
}

/** A command in an alias's script inherits the environment, input and condition of the call. */
function startedBy(alias: ShellCommand, command: ShellCommand, env: Script["env"]): ShellCommand {
  const input = command.input === UNKNOWN ? alias.input : command.input;
  const condition = alias.condition + command.condition;
  return { ...command, input, condition, env: { ...alias.env, ...env, ...command.env } };
}
