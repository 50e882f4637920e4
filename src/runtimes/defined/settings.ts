// `runtimes` in the user's own settings: any other agent CLI, as the arguments that run it.

import * as v from "valibot";
import { readSettings } from "../../settings/settings.ts";
import { AGENT_NAMES } from "../registry.ts";
import type { AgentName } from "../runtime.ts";

export type Placeholder = "prompt" | "model" | "session";
export const PLACEHOLDER = /\{(prompt|model|session)\}/gi;

/** Taken for a placeholder that is misspelt. `${HOME}` is not, since it may be meant for a shell that the user starts. */
const LOOKALIKE = /(?<!\$)\{\s*[a-z_]+\s*\}|\{\{(prompt|model|session)\}\}/i;

const Name = v.pipe(
  v.string(),
  v.toLowerCase(),
  v.regex(/^(?!constructor$)[a-z][a-z0-9-]{0,29}$/, "must be up to 30 letters, digits and dashes, with a letter first"),
  v.check((name) => ![...AGENT_NAMES, "shell", "none"].includes(name), "is a name that Coppice uses; choose another"),
);

const Command = v.pipe(
  v.array(v.string(), 'must be a list of arguments, such as ["mine", "{prompt}"], since no shell reads it'),
  // A relative path would run a file of whichever repository the task is in.
  v.check(
    ([program = ""]) => /^(~?\/[^{\0]+|[^/\s{\0]+)$/.test(program),
    "must begin with a program alone: its name, or its path from / or ~/",
  ),
  v.check(
    (words) => !words.some((word) => LOOKALIKE.test(word.replace(/(?<!\{)\{(prompt|model|session)\}/gi, ""))),
    "has a placeholder that is not {prompt}, {model} or {session}",
  ),
);

const Definition = v.pipe(
  v.strictObject({
    start: v.pipe(
      Command,
      v.check((words) => mentions(words, "prompt"), "needs {prompt} where the brief goes"),
    ),
    resume: v.optional(Command),
    headless: v.optional(
      v.pipe(
        Command,
        v.check((words) => !mentions(words, "session"), "takes no {session}: each job begins a new one"),
      ),
    ),
    hooks: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(AGENT_NAMES))),
  }),
  v.check(({ start, resume }) => !resume || resume[0] === start[0], "resume must run the same program as start"),
  v.check(
    ({ start, resume = [], hooks }) =>
      !mentions(resume, "session") || mentions(start, "session") || hooks !== undefined,
    "resume has {session}, which is known only if start has it too, or from hooks",
  ),
);
export type Definition = v.InferOutput<typeof Definition>;

const Settings = v.object({ runtimes: v.optional(v.record(Name, Definition), {}) });

export function definitions(): Map<AgentName, Definition> {
  return new Map(Object.entries(readSettings(Settings).runtimes));
}

export function mentions(words: string[], placeholder: Placeholder): boolean {
  return words.some((word) => word.toLowerCase().includes(`{${placeholder}}`));
}
