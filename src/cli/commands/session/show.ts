import { withTilde } from "../../../platform/paths.ts";
import { timeAgo } from "../../../platform/text.ts";
import { chooseSession } from "../../../sessions/choose.ts";
import { type SessionSummary, summarizeSession } from "../../../sessions/summary.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderFields } from "../../kit/table.ts";
import { agentStateCell, SESSION_HELP } from "./shared.ts";

export default command({
  description: "Show a session's state and where it works",
  examples: ["wt session show 01a2ae10"],
  skipsLogin: true,
  args: { session: { type: "positional", description: SESSION_HELP }, json: jsonFlag },
  async run(args) {
    answer(args.json, summarizeSession(chooseSession(args.session).session), render);
  },
});

function render(session: SessionSummary): string {
  const { binding, task } = session;
  return renderFields([
    ["session", session.id],
    ["runtime", session.runtime],
    ["state", agentStateCell(session.state)],
    ["process", session.pid],
    ["task", binding && (task ? `${task} (${binding})` : { text: "gone", style: "red" })],
    ["branch", session.branch],
    ["directory", withTilde(session.active_directory)],
    ["exits to", binding === "entered" ? withTilde(session.owner_directory) : null],
    ["changed", timeAgo(session.updated_at)],
  ]);
}
