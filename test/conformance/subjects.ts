// How the scripted model calls each CLI's tools, and how a person would have set that CLI up.
import { installAgents, MORE_AGENTS } from "../support/agents.ts";
import type { Lab, Place } from "../support/lab.ts";
import type { Step } from "../support/model.ts";
import { shellStep } from "../support/steering.ts";

type Subject = {
  /** With `asks`, it needs the person's leave. */
  shell(command: string, asks?: boolean): Step;
  write(path: string, content: string): Step;
  /** Starts a subagent and waits for it, and how that ends. Claude's and Codex's have tests of their own. */
  delegate?: { start(prompt: string): Step; end: Step };
  /** The user's settings, in the home folder. */
  settings: string;
  /** Arguments under which it edits unasked and asks about commands, and under which it never asks. */
  careful: string[];
  free: string[];
  /** The keys that interrupt a turn. */
  interrupt?: string[];
  /** What it shows in a folder that is new to it, until Enter. */
  greeting?: string;
};

export const SUBJECTS: Record<string, Subject> = {
  claude: {
    shell: (command) => shellStep("claude", command),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    settings: ".claude/settings.json",
    careful: ["--permission-mode=acceptEdits"],
    free: ["--permission-mode=acceptEdits", "--allowedTools=Bash"],
  },
  codex: {
    shell: (command, asks) => shellStep("codex", command, asks),
    write(path, content) {
      const patch = `*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd()}\n*** End Patch\n`;
      return { tool: "exec", input: `text(await tools.apply_patch(${JSON.stringify(patch)}))` };
    },
    settings: ".codex/config.toml",
    careful: [],
    free: ["-s", "workspace-write", "-a", "never"],
  },
  kimi: {
    shell: (command) => ({ tool: "Bash", input: { command } }),
    write: (path, content) => ({ tool: "Write", input: { path, content } }),
    delegate: {
      start: (prompt) => ({ tool: "Agent", input: { prompt, description: "Help" } }),
      end: { text: "Helped. ".repeat(40) },
    },
    settings: ".kimi-code/config.toml",
    careful: [],
    free: ["--yolo"],
    greeting: "Trust this folder",
  },
  gemini: {
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    delegate: {
      start: (prompt) => ({ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }),
      end: { tool: "complete_task", input: { result: { response: "Helped." } } },
    },
    settings: ".gemini/settings.json",
    careful: ["--approval-mode=auto_edit"],
    free: ["--yolo"],
  },
  opencode: {
    shell: (command) => ({ tool: "bash", input: { command } }),
    write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
    delegate: {
      start: (prompt) => ({ tool: "task", input: { description: "Help", prompt, subagent_type: "general" } }),
      end: { text: "Helped." },
    },
    settings: ".config/opencode/opencode.json",
    careful: [],
    free: ["--auto"],
    interrupt: ["Escape", "Escape"],
  },
  copilot: {
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    write: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
    delegate: {
      start: (prompt) => ({
        tool: "task",
        input: { description: "Help", name: "help", prompt, agent_type: "general-purpose", mode: "sync" },
      }),
      end: { text: "Helped." },
    },
    settings: ".copilot/settings.json",
    careful: ["--allow-tool=write"],
    free: ["--allow-all"],
    interrupt: ["Escape", "Escape"],
  },
};

/** Returns the model. The hooks are left for the caller to install. */
export function setUp(lab: Lab, repo: Place, agents: string[], manner: "careful" | "free", trusted = [repo]) {
  const model = installAgents(lab, { trusted, codexModel: "gpt-6.2-sol" });
  for (const agent of agents) MORE_AGENTS[agent]?.(lab, model, trusted);
  // OpenCode asks about nothing until it is told to. Claude gives root full access only in a sandbox.
  Object.assign(lab.env, { OPENCODE_PERMISSION: '{"bash":"ask"}', IS_SANDBOX: "1" });
  lab.settings({ agent_args: Object.fromEntries(agents.map((agent) => [agent, SUBJECTS[agent][manner]])) });
  lab.defer(() => repo.wt("daemon", "stop"));
  return model;
}
