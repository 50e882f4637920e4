// Mail and memory as `wt mcp` tools. The server runs outside the agent's sandbox, and needs no shell approval.

import * as v from "valibot";
import { refused } from "../platform/errors.ts";
import { validate } from "../platform/validate.ts";
import { type Caller, type McpTool, mcpTool, REPO_PARAMETER, repoOf } from "../sessions/mcp/tool.ts";
import { taskAround } from "../tasks/task.ts";
import { type Desk, openDesk } from "./mail/desk.ts";
import { listMail } from "./mail/list.ts";
import { finishMail, readMail } from "./mail/message.ts";
import { replyToMail, sendMail } from "./mail/send.ts";
import { acceptProposal, MEMORY_TARGETS, proposeMemory, readMemory, rejectProposal } from "./memory.ts";

const messageId = { description: "The message's id", required: true } as const;
const proposalId = { description: "The proposal's id", required: true } as const;
const topic = { description: "What it is about, in one line", required: true } as const;
const body = { description: "The text", required: true } as const;

const Target = v.optional(v.picklist(MEMORY_TARGETS));

export const TEAM_TOOLS: McpTool[] = [
  mcpTool({
    name: "SendMail",
    description: "Send a message to a member of this repository's team, or to its coordinator.",
    parameters: {
      repo: REPO_PARAMETER,
      to: { description: 'A member\'s name, or "coordinator"', required: true },
      topic,
      body,
    },
    call: ({ repo, ...draft }, caller) => sendMail(deskOf(repo, caller), draft),
  }),
  mcpTool({
    name: "ReplyMail",
    description: "Answer the sender of a team message.",
    parameters: { repo: REPO_PARAMETER, id: messageId, body },
    call: ({ repo, ...input }, caller) => replyToMail(deskOf(repo, caller), input.id, { body: input.body }),
  }),
  mcpTool({
    name: "ListMail",
    description: "List the open team messages to you and from you, and whether each was delivered and read.",
    parameters: { repo: REPO_PARAMETER },
    call: ({ repo }, caller) => listMail(deskOf(repo, caller)),
  }),
  mcpTool({
    name: "ReadMail",
    description: "Read a team message, or all your unread ones.",
    parameters: { repo: REPO_PARAMETER, id: { description: "The message's id; leave it out for all that are unread" } },
    call: ({ repo, id }, caller) => readMail(deskOf(repo, caller), id ? [id] : []),
  }),
  mcpTool({
    name: "FinishMail",
    description: "Move a team message that you have dealt with out of your inbox.",
    parameters: { repo: REPO_PARAMETER, id: messageId },
    call: ({ repo, id }, caller) => finishMail(deskOf(repo, caller), [id]),
  }),
  mcpTool({
    name: "ReadMemory",
    description: "Read the team's shared memory, decisions and glossary, and the proposals that wait.",
    parameters: { repo: REPO_PARAMETER, target: { description: "Only this one: shared, decisions or glossary" } },
    call: ({ repo, target }, caller) => readMemory(deskOf(repo, caller).root, validate(Target, target, "target")),
  }),
  mcpTool({
    name: "ProposeMemory",
    description: "Propose something for the whole team to remember. The coordinator decides.",
    parameters: {
      repo: REPO_PARAMETER,
      topic,
      body,
      target: { description: "shared (the default), decisions or glossary" },
    },
    call: ({ repo, ...input }, caller) =>
      proposeMemory(deskOf(repo, caller), { ...input, target: validate(Target, input.target, "target") ?? "shared" }),
  }),
  mcpTool({
    name: "AcceptMemory",
    description: "Add a proposal to the team's memory. For the coordinator only.",
    parameters: { repo: REPO_PARAMETER, id: proposalId },
    call: ({ repo, id }, caller) => acceptProposal(deskOf(repo, caller), id),
  }),
  mcpTool({
    name: "RejectMemory",
    description: "Turn a memory proposal down. For the coordinator only.",
    parameters: { repo: REPO_PARAMETER, id: proposalId, reason: { description: "Mailed to its author" } },
    call: ({ repo, id, reason }, caller) => rejectProposal(deskOf(repo, caller), id, reason),
  }),
];

/** Outside its own repository a session would count as the coordinator, which a task's agent must not. */
function deskOf(named: string | undefined, caller: Caller): Desk {
  const [repo, own] = [repoOf(named, caller), taskAround(caller.directory)];
  if (own && own.repo.root !== repo.root)
    throw refused("not-driver", "A task's agent can use only its own repository's team.", "Leave out repo.");
  return openDesk(repo, caller.directory);
}
