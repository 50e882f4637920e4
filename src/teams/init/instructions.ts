// What members and the coordinator are told.

import type { Member, Topology } from "../topology/schema.ts";
import { branchOf, tasksFileOf } from "../topology/schema.ts";

export function memberInstructions(member: Member, { agents }: Topology): string {
  const teammates = agents.filter(({ name }) => name !== member.name).map(rosterLine);
  return sections([
    `# You are ${member.name}`,
    member.role,
    `You are one member of a team of agents, on the branch ${branchOf(member)}. Work in this worktree alone. Your work list is ${tasksFileOf(member.name)}. This file and that one are local: git does not see them.`,
    list("Responsibilities", member.responsibilities),
    list(
      "You may write",
      member.allowed_paths.length > 0 ? member.allowed_paths.map(code) : ["Whatever is not forbidden."],
    ),
    list("You may not write", member.forbidden_paths.map(code)),
    list("Checks that must pass", member.verification.map(code)),
    list("Risks", member.risks),
    list("Teammates", [...teammates, "coordinator: assigns the work, decides, and merges"]),
    list("Working together", [
      "A write outside your scope is denied, and would block your merge. Mail the owner instead of going around it.",
      'Mail: `wt mail read`, `wt mail send --to <name> --topic "<topic>" "<text>"`, `wt mail reply <id> "<text>"`, and `wt mail done <id>` once it is dealt with.',
      'Read `wt memory read` before you start. Suggest additions with `wt memory propose --topic "<topic>" "<text>"`.',
      'When you have finished, commit, then run `wt handoff --send --summary "<what you did>"`. Leave merging to the coordinator.',
    ]),
  ]);
}

export function tasksFile({ name, tasks, responsibilities }: Member): string {
  const items = [...(tasks.length > 0 ? tasks : responsibilities), "Commit, then run `wt handoff --send`"];
  return sections([`# Tasks of ${name}`, items.map((item) => `- [ ] ${item}`).join("\n"), "## Notes"]);
}

/** The first message of a member's agent. It stands alone, for an agent that loads no instruction file. */
export function memberBrief({ name, role }: Member, instructionFile: string): string {
  return `You are ${name}${role && ` (${role})`}, in a team of agents. Read ${instructionFile} and ${tasksFileOf(name)}, run \`wt memory read\` and \`wt mail read\`, then do the work that they give you.`;
}

/** Members see this text too, from the folder above theirs or once it is committed. */
export function coordinatorBlock({ agents, signal_root }: Topology): string {
  return sections([
    "## Team coordinator",
    `This section applies in the main checkout only. If \`wt current\` names a task, you are a member: follow your own instructions. Mail and memory are in ${code(`${signal_root}/`)}.`,
    agents.map((member) => `- ${rosterLine(member)}`).join("\n"),
    "Your part:",
    [
      '- Hand out work with `wt mail send --to <name> --topic "<topic>" "<text>"`, and leave each member\'s files to it.',
      "- Follow it with `wt team status`, `wt mail read` and `wt handoff <name>`.",
      "- Decide on proposals with `wt memory accept` and `wt memory reject`.",
      "- When the person agrees, merge with `wt land <name>`, and finish with `wt team close`.",
    ].join("\n"),
  ]);
}

function rosterLine({ name, role, allowed_paths }: Member): string {
  return `${name}${role && ` (${role})`}: ${allowed_paths.map(code).join(", ") || "whatever is not forbidden to it"}`;
}

function list(title: string, items: string[]): string {
  return items.length > 0 ? `## ${title}\n\n${items.map((item) => `- ${item}`).join("\n")}` : "";
}

function sections(parts: string[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function code(text: string): string {
  return text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``;
}
