import { VERSION } from "../../platform/version.ts";
import { command } from "../kit/command.ts";
import { dispatch } from "../kit/dispatch.ts";
import { main } from "../kit/main.ts";
import { print } from "../kit/output.ts";

export const githubGuard = command({
  description: "Decide what a coding agent may do on GitHub",
  details:
    "With no command it is a PreToolUse hook: it reads the payload on standard input and answers allow, deny or\n" +
    "nothing. With --codex, or another agent's name, it gives only denials, in its words. `wt plugin install` wires it.",
  examples: ["github-guard explain 'git push origin HEAD:main'", "github-guard --codex < payload.json"],
  subCommands: { explain: () => import("./explain.ts") },
});

export function runGuard(argv: string[]): Promise<void> {
  return main(async () => {
    if (argv[0] !== "--version") return dispatch(githubGuard, "github-guard", argv);
    print(`github-guard ${VERSION}`);
    return 0;
  });
}
