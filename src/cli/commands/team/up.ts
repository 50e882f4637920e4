import { findProgram } from "../../../platform/process.ts";
import { shellQuote } from "../../../platform/shell-quote.ts";
import { actorAt, requireCoordinator } from "../../../teams/members.ts";
import { requireTopology } from "../../../teams/team.ts";
import { teamUp, type UpWindow } from "../../../teams/tmux/up.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";
import { targetRepo } from "../../kit/target.ts";
import { NO_TMUX, sessionFrom, tmuxFlags } from "./tmux-flags.ts";

const STATES: Record<UpWindow["state"], string> = {
  started: "started",
  open: "already open",
  external: "not started: it has its own target",
  busy: "not started: an agent is already in its task",
};

export default command({
  description: "Start the coordinator, the members and the mail watcher in tmux",
  details:
    "Windows that are open stay as they are. In a command, {repo}, {agent}, {recipient} and {worktree} are filled in.",
  examples: ["wt team up", "wt team up --mode codex-prompt --agent-command 'codex resume {agent}'"],
  args: {
    ...tmuxFlags,
    "coordinator-command": {
      type: "string",
      valueHint: "command",
      description: "What the coordinator's window runs (default: your agent)",
    },
    "agent-command": {
      type: "string",
      valueHint: "command",
      description: "What each member's window runs (default: wt run)",
    },
    "no-watch": { type: "boolean", description: "Start no watcher" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const repo = await targetRepo(args);
    const topology = requireTopology(repo);
    requireCoordinator(actorAt(repo, process.cwd()), "starts the team");
    if (!findProgram("tmux")) return answer(args.json, { session: null, windows: [], watching: false }, () => NO_TMUX);
    const up = await teamUp(repo, topology, {
      session: sessionFrom(args.session),
      mode: args.mode,
      coordinatorCommand: args["coordinator-command"],
      agentCommand: args["agent-command"],
      watch: !args["no-watch"],
    });
    const rows = up.windows.map(({ name, target, state }) => [name, target, STATES[state]]);
    answer(args.json, up, () => renderTable(["name", "target", "window"], rows));
    if (!args.json)
      log.info(`Go there with: tmux ${process.env.TMUX ? "switch-client" : "attach"} -t ${shellQuote(up.session)}`);
  },
});
