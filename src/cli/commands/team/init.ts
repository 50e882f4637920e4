import type { Repo } from "../../../git/repo.ts";
import { failed, usage } from "../../../platform/errors.ts";
import { withTilde } from "../../../platform/paths.ts";
import { printable } from "../../../platform/text.ts";
import type { AgentName } from "../../../runtimes/runtime.ts";
import { checkPlugin, PLUGIN_RUNTIMES } from "../../../setup/plugin/plugin.ts";
import { taskSettings } from "../../../tasks/settings.ts";
import { type InitializedMember, initTeam } from "../../../teams/init/init.ts";
import { type MemberPlan, planTeam, type TeamPlan } from "../../../teams/init/plan.ts";
import { actorAt, memberTasks, requireCoordinator } from "../../../teams/members.ts";
import { requireTopology } from "../../../teams/team.ts";
import { readTopology } from "../../../teams/topology/read.ts";
import type { Topology } from "../../../teams/topology/schema.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { confirm } from "../../kit/prompt.ts";
import { askTrust, remark, targetRepo } from "../../kit/target.ts";

export default command({
  description: "Make each member's task, mailbox and instructions from a topology",
  details:
    "It shows its plan, with every command that the topology holds, and asks first. Run it again after a change.",
  examples: ["wt team init --topology team.json", "wt team init --topology team.json --yes --write-root-docs"],
  args: {
    topology: {
      type: "string",
      valueHint: "file|-",
      complete: "file",
      description: "The topology (default: the one confirmed last)",
    },
    yes: { type: "boolean", alias: "y", description: "Confirm the plan without being asked" },
    "dry-run": { type: "boolean", alias: "n", description: "Print the plan and stop" },
    force: {
      type: "boolean",
      alias: "f",
      description: "Write the members' instruction files again, archiving the old ones",
    },
    "write-root-docs": {
      type: "boolean",
      description: "Put a coordinator's block in the root AGENTS.md and CLAUDE.md",
    },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const repo = await targetRepo(args);
    requireCoordinator(actorAt(repo, process.cwd()), "sets up the team");
    const read =
      args.topology === undefined ? { topology: requireTopology(repo), warnings: [] } : readTopology(args.topology);
    if (read.topology.agents.length === 0)
      throw usage("no-members", "The team has no members left.", "Name its topology again with --topology FILE.");
    const plan = await planTeam(repo, read.topology, { force: args.force, writeRootDocs: args["write-root-docs"] });
    const warnings = [...read.warnings, ...plan.warnings];
    const outline = { base: plan.base, mail_root: plan.mailRoot, root_docs: plan.rootDocs, warnings };
    if (args["dry-run"]) {
      const members = plan.members.map(({ member, ...step }) => ({ ...member, ...step }));
      answer(args.json, { ...outline, members, tmux: plan.topology.tmux }, () => renderPlan(plan));
      return remark(warnings);
    }
    log.info(renderPlan(plan));
    remark(warnings);
    if (
      !args.yes &&
      !(await confirm("Set up this team?", "Nothing was made. Once the person has read the plan, pass --yes."))
    ) {
      throw failed("declined", "Nothing was made.", "Edit the topology, then run this again.");
    }
    const { members, remarks } = await initTeam(plan, askTrust);
    remark(remarks);
    answer(args.json, { ...outline, members }, () => members.map(renderMember).join("\n"));
    if (args.json) return;
    remark(await hookWarnings(repo, plan.topology));
    log.info("Start the agents with: wt team up");
  },
});

/** Without working hooks a team still runs, and nothing else would say that its scopes are not enforced. */
async function hookWarnings(repo: Repo, topology: Topology): Promise<string[]> {
  const used = memberTasks(repo, topology).map((task) => task.agent ?? taskSettings(repo).agent);
  const warn = async (runtime: AgentName): Promise<string[]> => {
    const broken = (await checkPlugin(runtime)).find(({ status }) => status === "failed");
    const effect = `Members that run ${runtime} will not be held to their scopes or told of mail.`;
    return broken ? [`${effect} ${broken.message} To repair: ${broken.repair}`] : [];
  };
  return (await Promise.all(PLUGIN_RUNTIMES.filter((runtime) => used.includes(runtime)).map(warn))).flat();
}

/** Confirming this is what lets the topology's commands run, so each is shown whole. */
function renderPlan({ topology, base, mailRoot, members, rootDocs, force }: TeamPlan): string {
  const { coordinator_command, agent_command, notify_mode, targets } = topology.tmux;
  const team = block(`A team on ${base}`, [
    ["mail in", [withTilde(mailRoot)]],
    ["edits", rootDocs.map(withTilde)],
    ["replaces", [force && "the members' instruction files"]],
    ["coordinator runs", [coordinator_command]],
    ["members run", [agent_command]],
    ["notify mode", [notify_mode]],
    ["tmux target", Object.entries(targets).map(([name, target]) => `${target} for ${name}`)],
    ["risk", topology.risks],
  ]);
  return printable([team, ...members.map(renderStep), ""].join("\n\n")).replace(/\n$/, "");
}

function renderStep({ member, path, branch, existing }: MemberPlan): string {
  return block(`${member.name}${member.role && `: ${member.role}`}`, [
    ["worktree", [`${withTilde(path)} (${existing === "task" ? "exists" : "new"})`]],
    ["branch", [branch && `${branch} (${existing === "nothing" ? "new" : "exists"})`]],
    ["agent", [[member.runtime, member.model].filter(Boolean).join(" ")]],
    ["may write", [member.allowed_paths.join(", ") || "whatever is not forbidden"]],
    ["may not write", [member.forbidden_paths.join(", ")]],
    ["verified by", member.verification],
    ["runs", [member.tmux_command]],
    ["tmux target", [member.tmux_target]],
    ["risk", member.risks],
  ]);
}

function block(title: string, fields: [label: string, values: (string | false | null | undefined)[]][]): string {
  const lines = fields.flatMap(([label, values]) =>
    values.flatMap((value) => (value ? `  ${label.padEnd(17)} ${value.replaceAll("\n", `\n${" ".repeat(20)}`)}` : [])),
  );
  return [title, ...lines].join("\n");
}

function renderMember({ name, path, created, written, kept }: InitializedMember): string {
  const files = [
    written.length > 0 && `wrote ${written.join(", ")}`,
    kept.length > 0 && `kept ${kept.join(", ")} (--force writes them again)`,
  ];
  return [`${created ? "Created" : "Updated"} ${name} in ${withTilde(path)}`, ...files].filter(Boolean).join("; ");
}
