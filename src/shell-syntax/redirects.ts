import type { Redirection } from "unbash";
import { type FileRedirect, pathFrom, spelledFrom, UNKNOWN } from "./command.ts";
import { type Expansion, expandText, expandWord } from "./expand.ts";

export type Streams = { input: string; redirects: FileRedirect[] };

/** The streams that a command has once its own redirects are laid over those around it. */
export function redirected(around: Streams, nodes: readonly Redirection[], expansion: Expansion): Streams {
  let { input, redirects } = around;
  for (const node of nodes) {
    if (node.type === "HereDoc") {
      const { parts, text } = node.body;
      const body = parts ? expandText(parts, expansion) : text;
      input = node.operator === "<<-" ? body.replace(/^\t+/gm, "") : body;
      continue;
    }
    const target = node.target ? expandWord(node.target, expansion) : UNKNOWN;
    if (node.type === "HereString") input = `${target}\n`;
    else if (!(node.operator.endsWith("&") && /^(\d+-?|-)$/.test(target))) {
      if (node.operator.startsWith("<")) input = UNKNOWN;
      const { cwd } = expansion.state;
      const file = {
        path: pathFrom(cwd, target),
        spelled: spelledFrom(cwd, target),
        writes: node.operator.includes(">"),
      };
      redirects = redirects.concat(file);
      expansion.produced(" ".repeat(redirects.length));
    }
  }
  return { input, redirects };
}
