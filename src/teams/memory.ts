// What the whole team should know. Anyone proposes; only the coordinator changes the three files.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { failed, usage } from "../platform/errors.ts";
import { readRaw, writeAtomic } from "../platform/files.ts";
import { acquireLock } from "../platform/lock.ts";
import type { Desk } from "./mail/desk.ts";
import { checkBodySize, checkedTopic, fileStamp, formatLetter, headerDate, parseLetter, slug } from "./mail/letter.ts";
import {
  claimFile,
  findLetter,
  freeName,
  letterId,
  lettersIn,
  moveLetter,
  readHeads,
  readLetterText,
} from "./mail/letter-files.ts";
import { hasMailbox } from "./mail/mailboxes.ts";
import { sendMail } from "./mail/send.ts";
import { requireCoordinator } from "./members.ts";

export const MEMORY_TARGETS = ["shared", "decisions", "glossary"] as const;
export type MemoryTarget = (typeof MEMORY_TARGETS)[number];

export type MemoryProposal = {
  id: string;
  topic: string;
  from: string;
  target: string;
  date: string;
  body: string;
  path: string;
};
export type Memory = { files: { target: MemoryTarget; path: string; text: string }[]; proposals: MemoryProposal[] };

const TITLES: Record<MemoryTarget, string> = { shared: "Shared Memory", decisions: "Decisions", glossary: "Glossary" };
const PROPOSAL_TITLE = "Memory Proposal: ";

export function makeMemory(root: string): void {
  mkdirSync(proposalsFolder(root), { recursive: true });
  for (const target of MEMORY_TARGETS) {
    if (!existsSync(memoryPath(root, target))) writeAtomic(memoryPath(root, target), `# ${TITLES[target]}\n`);
  }
}

/** One file or all three, and the proposals that wait for them. */
export function readMemory(root: string, only?: MemoryTarget): Memory {
  const files = (only ? [only] : MEMORY_TARGETS).map((target) => {
    const path = memoryPath(root, target);
    return { target, path, text: existsSync(path) ? readLetterText(path) : "" };
  });
  return { files, proposals: openProposals(root).filter(({ target }) => !only || target === only) };
}

export function renderMemory({ files, proposals }: Memory): string {
  const waiting = proposals.map(
    ({ id, topic, from, target, body }) => `## ${id}: ${topic} (from ${from}, for ${target})\n\n${body}`,
  );
  const parts = [
    ...files.map(({ text }) => text),
    ...(waiting.length > 0 ? ["# Proposed, not yet accepted", ...waiting] : []),
  ];
  return parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join("\n\n");
}

export function openProposals(root: string): MemoryProposal[] {
  return readProposals(lettersIn(proposalsFolder(root)));
}

export function proposeMemory(
  { root, actor }: Desk,
  draft: { target: MemoryTarget; topic: string; body: string },
): MemoryProposal {
  const { target, body } = draft;
  const topic = checkedTopic(draft.topic);
  if (body.trim() === "")
    throw usage("no-body", "The proposal is empty.", "Give the text that the team should remember.");
  checkBodySize(body);
  const now = new Date(Math.floor(Date.now() / 1000) * 1000);
  const name = freeName(
    `${fileStamp(now)}-${slug(actor)}-${target}-${slug(topic) || "memory"}`,
    (candidate) =>
      claimFile(join(root, "runtime/proposed", candidate)) && !existsSync(join(proposalsFolder(root), candidate)),
  );
  const path = join(proposalsFolder(root), name);
  const headers = { From: actor, Target: target, Date: headerDate(now), Status: "proposed" };
  writeAtomic(path, formatLetter({ title: PROPOSAL_TITLE + topic, headers, body }));
  return { id: letterId(path), topic, from: actor, target, date: now.toISOString(), body, path };
}

/** Appends the whole proposal to its target, and files it under `accepted`. */
export async function acceptProposal(desk: Desk, id: string): Promise<MemoryProposal> {
  using _lock = await lockAsCoordinator(desk);
  const proposal = findProposal(desk.root, id);
  const target = MEMORY_TARGETS.find((known) => known === proposal.target);
  if (!target) {
    throw failed(
      "invalid",
      `${proposal.path}: the target "${proposal.target}" is not one of ${MEMORY_TARGETS.join(", ")}.`,
      "Correct it, or reject it.",
    );
  }
  const path = memoryPath(desk.root, target);
  const before = readRaw(path) ?? `# ${TITLES[target]}\n`;
  const accepted = readLetterText(proposal.path).replace(/^Status:.*/im, "Status: accepted");
  const entry = `\n---\n\n${accepted.trimEnd()}\n`.replace(/\r?\n/g, before.includes("\r\n") ? "\r\n" : "\n");
  writeAtomic(path, before + (before.endsWith("\n") ? "" : "\n") + entry);
  return fileAway(desk.root, proposal, "accepted");
}

/** Files the proposal under `rejected`. A reason is mailed to its author. */
export async function rejectProposal(desk: Desk, id: string, reason?: string): Promise<MemoryProposal> {
  using _lock = await lockAsCoordinator(desk);
  const proposal = findProposal(desk.root, id);
  if (reason && hasMailbox(desk.root, proposal.from)) {
    sendMail(desk, {
      to: proposal.from,
      topic: `Memory proposal ${proposal.id} rejected`,
      body: `${proposal.topic}\n\n${reason}`,
    });
  }
  return fileAway(desk.root, proposal, "rejected");
}

function lockAsCoordinator({ root, actor }: Desk): Promise<Disposable> {
  requireCoordinator(actor, "decides on a proposal");
  return acquireLock(join(root, "runtime/memory.lock"));
}

function findProposal(root: string, id: string): MemoryProposal {
  const [found] = readProposals([findLetter(id, [[proposalsFolder(root)]], "proposal", "wt memory read")]);
  return found ?? findProposal(root, id);
}

function fileAway(root: string, proposal: MemoryProposal, verdict: "accepted" | "rejected"): MemoryProposal {
  return { ...proposal, path: moveLetter(proposal.path, join(proposalsFolder(root), verdict)) ?? proposal.path };
}

function readProposals(paths: string[]): MemoryProposal[] {
  return readHeads(paths).map(({ path, title, headers, date }) => ({
    id: letterId(path),
    topic: title.replace(PROPOSAL_TITLE, ""),
    from: headers.from ?? "",
    target: headers.target?.toLowerCase() ?? "shared",
    date,
    body: parseLetter(readLetterText(path)).body,
    path,
  }));
}

function memoryPath(root: string, target: MemoryTarget): string {
  return join(root, "memory", `${target}.md`);
}

function proposalsFolder(root: string): string {
  return join(root, "memory/proposals");
}
