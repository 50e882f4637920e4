// Finds every simple command that a shell line would run, without running any. It errs towards reporting a command:
// both sides of a branch count, and so does the body of a function that nothing visibly calls.
import {
  type AndOr,
  type Command,
  type For,
  forEachChild,
  type Pipeline,
  parse,
  type Redirected,
  type Select,
  type SyntaxNode,
} from "unbash";
import type { Environment } from "../platform/process.ts";
import { Budget, TooMuchWork } from "./budget.ts";
import { applyBuiltin, outputOf } from "./builtins.ts";
import { isKnown, programOf, type ShellCommand, UNKNOWN } from "./command.ts";
import { assignedValue, type Expansion, expandFields } from "./expand.ts";
import { redirected, type Streams } from "./redirects.ts";
import { ShellState } from "./shell-state.ts";
import { unwrap, type Wrapped } from "./wrappers.ts";

type ShellWalk = {
  /** In the order they would start. */
  commands: ShellCommand[];
  /** False when a syntax error, or the line's size or depth, may have hidden a command. */
  complete: boolean;
  /** True when the commands are all that the line does: no value is unknown and nothing else is evaluated. */
  exact: boolean;
};

type Context = Streams & { state: ShellState; wrappers: string[]; condition: string; depth: number };
type ShellFunction = { body: SyntaxNode; definedIn: Context; called: boolean };

const MOST_DEPTH = 200;
const WORK_PER_COMMAND = 240;
/** Wrappers that run their command in the calling shell, where a `cd` lasts. */
const IN_SAME_SHELL = ["eval", "command", "builtin"];
/** What follows one of these and `&&` is taken to run. */
const SURE_TO_SUCCEED = ["cd", "pushd", "mkdir", "export", "true"];

/** `env` is what the shell inherits; it gives `~` and `$TMPDIR` their values. */
export function walkShell(line: string, cwd: string | null, env: Environment = process.env): ShellWalk {
  const walker = new Walker();
  const state = new ShellState(cwd, env);
  try {
    walker.walkLine(line, { state, condition: "", input: UNKNOWN, redirects: [], wrappers: [], depth: 0 });
  } catch (error) {
    // A RangeError is the parser running out of stack.
    if (!(error instanceof TooMuchWork || error instanceof RangeError)) throw error;
    walker.complete = false;
  }
  const { commands, complete, exact } = walker;
  return { commands, complete, exact: exact && complete };
}

class Walker {
  readonly commands: ShellCommand[] = [];
  complete = true;
  exact = true;
  readonly #functions = new Map<string, ShellFunction>();
  readonly #running = new Set<ShellFunction>();
  readonly #budget = new Budget();
  #branches = 0;

  walkLine(line: string, context: Context): void {
    this.#script(line, context);
    for (const defined of this.#functions.values()) {
      if (!defined.called) this.#call(defined, null, defined.definedIn);
    }
  }

  #script(text: string, context: Context): string {
    this.#budget.spendOnParsing(text);
    return this.#visit(parse(text), context);
  }

  /** Returns what the node prints. */
  #visit(node: SyntaxNode, outer: Context): string {
    if (outer.depth > MOST_DEPTH) throw new TooMuchWork();
    if (node.type === "Command") return this.#simpleCommand(node, outer);
    if (node.type === "Statement") return this.#visit(node.command, node.background ? subshell(outer) : outer);
    // A branch or a function copies the variables.
    this.#budget.spend(outer.state.size * 8);
    const context = { ...outer, depth: outer.depth + 1 };
    switch (node.type) {
      case "Script":
        if (node.errors?.length) this.complete = false;
        return this.#children(node, context);
      case "Pipeline":
        return this.#pipeline(node, context);
      case "AndOr":
        return this.#andOr(node, context);
      case "Redirected":
        return this.#redirectedGroup(node, context);
      case "Subshell":
      case "Coproc":
        return this.#children(node, subshell(context));
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
        this.#budget.spendOnParsing(node.text);
        if (!node.script) this.complete = false;
        return this.#children(node, { ...subshell(context), redirects: [] });
      case "For":
      case "Select":
        return this.#forLoop(node, context);
      case "Function":
        context.state.set(functionMark(node.name.value), context.wrappers.join());
        this.#functions.set(node.name.value, { body: node.body, definedIn: this.#branch(context), called: false });
        return "";
      case "If":
      case "Case":
        forEachChild(node, (child) => {
          if (node.type === "If" && child === node.clause) this.#visit(child, context);
          else this.#perhaps(context, (inner) => this.#visit(child, inner));
        });
        return UNKNOWN;
      case "While":
        return this.#perhaps(context, (inner) => this.#children(node, inner));
      case "BraceGroup":
      case "CompoundList":
        return this.#children(node, context);
      default:
        this.exact = false;
        this.#children(node, context);
        return UNKNOWN;
    }
  }

  #children(node: SyntaxNode, context: Context): string {
    let output = "";
    forEachChild(node, (child) => {
      output += this.#visit(child, context);
    });
    return output;
  }

  /** Walks something that may not run, or may run many times. */
  #perhaps(context: Context, walk: (inner: Context) => void): string {
    const inner = this.#branch(context);
    walk(inner);
    context.state.merge(inner.state);
    return UNKNOWN;
  }

  #branch(context: Context): Context {
    return { ...subshell(context), condition: `${context.condition}${this.#branches++}.` };
  }

  #pipeline({ commands }: Pipeline, context: Context): string {
    const place = (): Context => (commands.length > 1 ? subshell(context) : context);
    return commands.reduce((input, stage) => this.#visit(stage, { ...place(), input }), context.input);
  }

  #andOr({ commands, operators }: AndOr, context: Context): string {
    let current = context;
    for (const [index, node] of commands.entries()) {
      const before = commands[index - 1];
      const sure = before?.type === "Command" && SURE_TO_SUCCEED.includes(before.name?.text ?? "true");
      const operator = operators[index - 1];
      if (operator === "||" || (operator === "&&" && !sure && current === context)) {
        context.state.merge(current.state);
        current = this.#branch(context);
      }
      this.#visit(node, current);
      if (current !== context && operator === "||") current.state.merge(context.state);
    }
    context.state.merge(current.state);
    return UNKNOWN;
  }

  #forLoop({ type, name, wordlist, body }: For | Select, context: Context): string {
    const listed = wordlist?.flatMap((word) => expandFields(word, this.#expansion(context))) ?? context.state.args;
    const values = type === "For" && listed?.length ? listed : [UNKNOWN];
    return this.#perhaps(context, (inner) => {
      for (const value of values) {
        inner.state.set(name.value, /[*?[]/.test(value) ? UNKNOWN : value);
        this.#visit(body, inner);
      }
    });
  }

  #redirectedGroup(node: Redirected, context: Context): string {
    const streams = redirected(context, node.redirects, this.#expansion(context));
    const { state, wrappers, condition } = context;
    const count = this.commands.length;
    const output = this.#visit(node.command, { ...context, ...streams });
    // The files are opened even when the group holds no command, as in `[[ -f a ]] >b`.
    if (this.commands.length === count) {
      this.commands.push({ program: "", words: [], cwd: state.cwd, env: {}, wrappers, condition, ...streams });
    }
    return output;
  }

  #simpleCommand(node: Command, context: Context): string {
    const { state, wrappers, condition } = context;
    const expansion = this.#expansion(context);
    this.#budget.spend(node.end - node.pos);
    const words = (node.name ? [node.name, ...node.args] : []).flatMap((word) =>
      word.type === "Word" ? expandFields(word, expansion) : `${word.name}=${assignedValue(word, expansion)}`,
    );
    const { input, redirects } = redirected(context, node.redirects, expansion);
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    // Assignments before a command are for that command alone.
    const own = words.length > 0 && assignments.length > 0 ? state.fork() : state;
    for (const item of assignments) own.set(item.name, assignedValue(item, expansion), own !== state);
    const [name = ""] = words;
    const defined = this.#functions.get(name);
    if (defined) {
      const output = this.#call(defined, words.slice(1), { ...context, input, redirects, state: own });
      if (state.get(functionMark(name)) === wrappers.join()) return output;
    }
    const [program, env] = [programOf(name), own.exported()];
    return this.#start({ program, words, cwd: state.cwd, env, redirects, input, wrappers, condition }, context);
  }

  #start(command: ShellCommand, context: Context): string {
    this.#budget.spend(
      WORK_PER_COMMAND + command.words.length * 4 + context.state.size * 8 + (command.cwd?.length ?? 0),
    );
    if (command.wrappers.length > MOST_DEPTH) throw new TooMuchWork();
    const wrapped = unwrap(command);
    // `find` has effects of its own, such as -delete.
    if (wrapped.length === 0 || command.program === "find") {
      this.commands.push(command);
      applyBuiltin(command, context.state);
    }
    if (wrapped.length === 0) return outputOf(command);
    return wrapped.map((inner) => this.#startWrapped(inner, command, context)).join("");
  }

  #startWrapped(inner: Wrapped, wrapper: ShellCommand, outer: Context): string {
    const { cwd = wrapper.cwd, input = wrapper.input } = inner;
    const env = { ...wrapper.env, ...inner.env };
    const passed = { input, redirects: wrapper.redirects, wrappers: wrapper.wrappers.concat(wrapper.words[0] ?? "") };
    const context = { ...(IN_SAME_SHELL.includes(wrapper.program) ? outer : subshell(outer)), ...passed };
    if ("words" in inner) {
      const { words } = inner;
      return this.#start(
        { program: programOf(words[0] ?? ""), words, cwd, env, condition: outer.condition, ...passed },
        context,
      );
    }
    context.state.cwd = cwd;
    context.state.args = inner.args ?? context.state.args;
    for (const [name, value] of Object.entries(env)) context.state.set(name, value, true);
    return this.#script(inner.script, context);
  }

  #call(defined: ShellFunction, args: string[] | null, context: Context): string {
    if (this.#running.has(defined)) return UNKNOWN;
    const callerArgs = context.state.args;
    defined.called = true;
    this.#running.add(defined);
    context.state.args = args;
    const output = this.#visit(defined.body, context);
    context.state.args = callerArgs;
    this.#running.delete(defined);
    return output;
  }

  #expansion(context: Context): Expansion {
    return {
      state: context.state,
      run: (node) => this.#visit(node, context),
      spend: (work) => this.#budget.spend(work),
      produced: (text) => {
        this.#budget.spend(text.length);
        this.exact &&= isKnown(text);
      },
    };
  }
}

function subshell(context: Context): Context {
  return { ...context, state: context.state.fork() };
}

/** A variable that is set where a function is surely defined. Elsewhere its name may still mean the program. */
function functionMark(name: string): string {
  return `${name}()`;
}
