import { stateOf } from "../../../model/agent-state.ts";
import { allSessions } from "../../../model/sessions.ts";
import { withTilde } from "../../../platform/paths.ts";
import { timeAgo } from "../../../platform/text.ts";
import { type SessionSummary, summarizeSession } from "../../../sessions/summary.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";
import { agentStateCell } from "./shared.ts";

export default command({
  description: "List the open sessions, the latest first",
  examples: ["wt session list", "wt session list --all --json"],
  skipsLogin: true,
  args: {
    all: { type: "boolean", description: "Those that have exited too" },
    repo: { ...repoFlag, description: "Only this repo's: a path, a name from `wt repos`, or owner/repo" },
    json: jsonFlag,
  },
  async run(args) {
    const root = args.repo === undefined ? undefined : resolveRepo(args.repo).root;
    const sessions = allSessions()
      .filter((session) => (!root || session.repo === root) && (args.all || stateOf(session) !== "exited"))
      .map(summarizeSession);
    if (sessions.length > 0 || args.json) answer(args.json, sessions, render);
    else
      log.info(
        args.all
          ? "No session has been seen. Check the hooks with: wt plugin doctor"
          : "No session is open. See the others with --all.",
      );
  },
});

function render(sessions: SessionSummary[]): string {
  return renderTable(
    ["session", "runtime", "state", "task", "directory", "changed"],
    sessions.map(({ id, runtime, state, task, active_directory, updated_at }) => [
      id,
      runtime,
      agentStateCell(state),
      task,
      withTilde(active_directory),
      timeAgo(updated_at),
    ]),
  );
}
