// The real Claude Code and Codex in tmux, with the plugin, on the scripted model.

import { installAgents } from "../../support/agents.ts";
import { result } from "../../support/jobs.ts";
import type { Lab, Place } from "../../support/lab.ts";

export async function withAgents(lab: Lab, repo: Place, settings = {}, others: Place[] = []) {
  const model = installAgents(lab, { trusted: [repo, ...others], codexModel: "gpt-6.2-sol" });
  const agent_args = {
    claude: ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    codex: ["-s", "workspace-write", "-a", "never"],
  };
  lab.settings({ agent_args, ...settings });
  await lab.ok(["wt", "plugin", "install", "--trust-hooks"]);
  lab.defer(() => repo.wt("daemon", "stop"));
  /** One turn for each line of shell. A reviewer is shown the brief too, and `review` gives its result. */
  const brief = (name: string, lines: string[], review = (_prompt: string): object => ({})) => {
    const steps = lines.flatMap((line) => [
      (body) => {
        const prompt = JSON.stringify(body.messages ?? body.input);
        if (prompt.includes("Review commit")) return { text: result(review(prompt)) };
        return body.input
          ? { tool: "exec", input: `text(await tools.exec_command({cmd: ${JSON.stringify(line)}}))` }
          : { tool: "Bash", input: { command: line } };
      },
      { text: "Done." },
    ]);
    return `Work on ${name}. ${model.play(name, steps)}`;
  };
  return { model, brief };
}

export const commit = (file: string, text = file) =>
  `echo '${text}' >${file} && git add -A && git commit -qm 'Write ${file}'`;
