// An agent that the user's settings define.

import { asWtError, failed, type WtError } from "../../platform/errors.ts";
import { expandTilde } from "../../platform/paths.ts";
import { userSettingsPath } from "../../settings/settings.ts";
import { promptThatFits } from "../prompt-file.ts";
import type { AgentName, AnyRuntime, Headless, Launch } from "../runtime.ts";
import { type Definition, definitions, mentions, PLACEHOLDER } from "./settings.ts";

export function definedRuntime(name: AgentName): AnyRuntime {
  try {
    const definition = definitions().get(name);
    if (definition) return fromDefinition(name, definition);
    const next = `Define it under runtimes in ${userSettingsPath()}, or choose another agent.`;
    return unusable(name, failed("no-runtime", `No agent is called ${name}.`, next));
  } catch (error) {
    return unusable(name, asWtError(error));
  }
}

/**
 * The arguments after the program. A value is put in once, and is never read for placeholders itself. With no value,
 * a placeholder alone is an empty argument, which keeps a flag before it whole, and a longer argument is left out.
 */
export function fillIn(command: string[], values: Record<string, string | null>): string[] {
  return command.slice(1).flatMap((word) => {
    const given = (name = ""): string => values[name.toLowerCase()] ?? "";
    const isLacking = [...word.matchAll(PLACEHOLDER)].some(([whole, name]) => whole !== word && !given(name));
    return isLacking ? [] : word.replace(PLACEHOLDER, (_, name: string) => given(name));
  });
}

function fromDefinition(name: AgentName, { start, resume, headless, hooks }: Definition): AnyRuntime {
  const argumentsOf = (command: string[], { prompt, model, args }: Launch, session: string | null): string[] => {
    if (model && !mentions(start, "model")) throw takesNoModel(name, "start");
    return [...fillIn(command, { prompt, model, session }), ...args];
  };
  return {
    title: name,
    program: programOf(start),
    isGuessed: hooks === undefined,
    interactive: {
      start(launch) {
        const session = hooks && !mentions(start, "session") ? null : crypto.randomUUID();
        return { session, args: argumentsOf(start, launch, session) };
      },
      resume: (session, launch) => argumentsOf(resume ?? start, launch, session),
      takesMessage: (resumes) => !resumes || mentions(resume ?? [], "prompt"),
      findSession: (_cwd, _since, known) => (resume ? known : null),
    },
    headless: headless ? headlessFrom(name, headless) : noHeadless(name),
  };
}

/** Nothing confines it, so it cannot be read-only. All that it prints is its answer. */
function headlessFrom(name: AgentName, command: string[]): Headless {
  return {
    ...noHeadless(name),
    policies: ["workspace-write", "auto", "danger-full-access"],
    command({ prompt, model, promptFile }) {
      if (model && !mentions(command, "model")) throw takesNoModel(name, "headless");
      const passed = mentions(command, "prompt") ? promptThatFits(prompt, promptFile).prompt : null;
      return { argv: [programOf(command), ...fillIn(command, { prompt: passed, model })], input: passed ? "" : prompt };
    },
  };
}

function noHeadless(name: AgentName): Headless {
  return {
    policies: [],
    login: null,
    command() {
      throw failed("no-headless", `${name} cannot run jobs.`, `Give it runtimes.${name}.headless in your settings.`);
    },
    diagnose: () => "runtime-error",
    resolveSession: () => null,
  };
}

function unusable(name: AgentName, why: WtError): AnyRuntime {
  const refuse = (): never => {
    throw why;
  };
  return {
    title: name,
    get program() {
      return refuse();
    },
    interactive: { start: refuse, resume: refuse, findSession: () => null },
    headless: { ...noHeadless(name), command: refuse },
  };
}

function programOf([program = ""]: string[]): string {
  return expandTilde(program);
}

function takesNoModel(name: AgentName, key: string): WtError {
  const next = `Add an argument such as "--model={model}" to runtimes.${name}.${key} in your settings.`;
  return failed("no-model", `${name} has no place for a model.`, next);
}
