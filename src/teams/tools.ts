// Mail and memory as `wt mcp` tools. The server runs outside the agent's sandbox, and needs no shell approval.
import * as v from "valibot";
import { validate } from "../platform/validate.ts";
import { type Caller, type McpTool, mcpTool } from "../sessions/mcp/tool.ts";
import { resolveRepo } from "../tasks/repos.ts";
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
    parameters: { to: { description: 'A member\'s name, or "coordinator"', required: true }, topic, body },
    call: (draft, caller) => sendMail(deskOf(caller), draft),
  }),
  mcpTool({
    name: "ReplyMail",
    description: "Answer the sender of a team message.",
    parameters: { id: messageId, body },
    call: (input, caller) => replyToMail(deskOf(caller), input.id, { body: input.body }),
  }),
  mcpTool({
    name: "ListMail",
    description: "List the open team messages to you and from you, and whether each was delivered and read.",
    parameters: {},
    call: (_input, caller) => listMail(deskOf(caller)),
  }),
  mcpTool({
    name: "ReadMail",
    description: "Read a team message, or all your unread ones.",
    parameters: { id: { description: "The message's id; leave it out for all that are unread" } },
    call: ({ id }, caller) => readMail(deskOf(caller), id ? [id] : []),
  }),
  mcpTool({
    name: "FinishMail",
    description: "Move a team message that you have dealt with out of your inbox.",
    parameters: { id: messageId },
    call: ({ id }, caller) => finishMail(deskOf(caller), [id]),
  }),
  mcpTool({
    name: "ReadMemory",
    description: "Read the team's shared memory, decisions and glossary, and the proposals that wait.",
    parameters: { target: { description: "Only this one: shared, decisions or glossary" } },
    call: ({ target }, caller) => readMemory(deskOf(caller).root, validate(Target, target, "target")),
  }),
  mcpTool({
    name: "ProposeMemory",
    description: "Propose something for the whole team to remember. The coordinator decides.",
    parameters: { topic, body, target: { description: "shared (the default), decisions or glossary" } },
    call: (input, caller) =>
      proposeMemory(deskOf(caller), { ...input, target: validate(Target, input.target, "target") ?? "shared" }),
  }),
  mcpTool({
    name: "AcceptMemory",
    description: "Add a proposal to the team's memory. For the coordinator only.",
    parameters: { id: proposalId },
    call: ({ id }, caller) => acceptProposal(deskOf(caller), id),
  }),
  mcpTool({
    name: "RejectMemory",
    description: "Turn a memory proposal down. For the coordinator only.",
    parameters: { id: proposalId, reason: { description: "Mailed to its author" } },
    call: ({ id, reason }, caller) => rejectProposal(deskOf(caller), id, reason),
  }),
];

function deskOf({ directory }: Caller): Desk {
  return openDesk(resolveRepo(undefined, directory), directory);
}
