import { counted, listSome, printable } from "../../../platform/text.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { readTeamStatus, type TeamStatus } from "../../../teams/status.ts";
import { readTopology } from "../../../teams/topology/read.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";
import { remark } from "../../kit/target.ts";

export default command({
  description: "Audit each member's work, mail and conflicts, and advise what to merge",
  details: "It changes nothing. In a repository with no team it audits every task.",
  examples: ["wt team status", "wt team status --json"],
  args: {
    topology: {
      type: "string",
      valueHint: "file",
      complete: "file",
      description: "Audit against this topology (default: the one confirmed last)",
    },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const other = args.topology === undefined ? undefined : readTopology(args.topology);
    remark(other?.warnings ?? []);
    answer(args.json, await readTeamStatus(resolveRepo(args.repo), other?.topology), render);
  },
});

function render(status: TeamStatus): string {
  const table = renderTable(
    ["member", "agent", "unread", "ahead", "behind", "dirty", "advice"],
    status.worktrees.map((member) => [
      member.agent,
      member.agent_state,
      member.unread_mail,
      member.ahead,
      member.behind,
      member.source_dirty_files.length,
      member.merge_recommendation,
    ]),
  );
  const members = status.worktrees.length > 0 ? table : "No members. Draft a team with: wt team propose";
  return [members, printable(notes(status).join("\n"))].filter(Boolean).join("\n\n");
}

function notes({ base, coordinator, worktrees, gone, conflicts }: TeamStatus): string[] {
  const { unread_mail, open_proposals } = coordinator;
  const verb = conflicts.overlaps_only ? "overlaps" : "conflicts";
  return [
    ...worktrees.flatMap(({ agent, scope_violations, local_only_dirty_files }) => [
      scope_violations.length > 0 && `${agent} wrote outside its scope: ${listSome(scope_violations, 8)}`,
      local_only_dirty_files.length > 0 && `${agent} has local-only files: ${listSome(local_only_dirty_files, 8)}`,
    ]),
    ...conflicts.base.map(({ task, paths }) => `${task} ${verb} with ${base} in ${listSome(paths)}`),
    ...conflicts.pairs.map(({ a, b, paths }) => `${a} ${verb} with ${b} in ${listSome(paths)}`),
    conflicts.order.length > 1 && `Landing order: ${conflicts.order.join(", ")}`,
    gone.length > 0 && `Landed or removed: ${gone.join(", ")}`,
    unread_mail > 0 && `The coordinator has ${counted(unread_mail, "unread message")}: wt mail read`,
    open_proposals > 0 && `${counted(open_proposals, "memory proposal")} to decide: wt memory read`,
  ].filter((note) => note !== false);
}
