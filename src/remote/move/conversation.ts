// A task's conversation is one file of its agent's, or one that the agent exports. Nothing else of that agent's home travels.

import { appendFileSync, copyFileSync, existsSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { basename } from "node:path";
import { findSession } from "../../model/sessions.ts";
import { storedTask } from "../../model/tasks.ts";
import { failed, refused } from "../../platform/errors.ts";
import { writeAtomic } from "../../platform/files.ts";
import type { AgentCli } from "../../runtimes/plugin-host.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { findAgentCli, runtimeOf } from "../../runtimes/runtimes.ts";
import { openAgentOf, sessionToAdopt } from "../../sessions/steering/agent.ts";
import type { Task } from "../../tasks/task.ts";
import type { Holdings, Offered, PackedTask } from "./calls.ts";
import { type Cargo, damaged, sha256Of } from "./cargo.ts";

/** `path` is null for one that must be exported. */
export type OwnConversation = { agent: AgentName; session: string; since: string; cwd: string; path: string | null };

/** The one that its agent is in, or would resume. Throws if that cannot travel. */
export function conversationOf(task: Task): OwnConversation | null {
  const open = openAgentOf(task);
  const byHand = open?.launchedAt === null ? open.session : sessionToAdopt(task);
  const agent = byHand?.runtime ?? task.agent;
  const launch = byHand ? { at: byHand.startedAt, session: byHand.id } : task.launch;
  if (!launch || agent === null || agent === "none") return null;
  const { interactive, transcript, archive, title } = runtimeOf(agent);
  const session = interactive.findSession(task.path, new Date(launch.at), launch.session);
  if (session === null) return null;
  const path = transcript?.place && transcript.locate(session);
  if (path || archive) return { agent, session, since: launch.at, cwd: task.path, path: path ?? null };
  throw refused(
    "conversation-stays",
    `"${task.name}" cannot move: its conversation with ${title} cannot leave this machine.`,
    "Push its branch, and begin a task on that there, with --branch.",
  );
}

export async function packConversation(
  { agent, session, since, cwd, path: own }: OwnConversation,
  { conversations }: Holdings,
  cargo: Cargo,
): Promise<PackedTask["conversation"]> {
  const path = own ?? cargo.newFile();
  if (!own) await runtimeOf(agent).archive?.write(await cliOf(agent), session, path, cwd);
  const held = conversations.find((one) => one.session === session);
  const isPrefix = held && held.size <= statSync(path).size && held.sha256 === (await sha256Of(path, held.size));
  const from = isPrefix ? held.size : 0;
  return { session, since, file: basename(path), sha256: await sha256Of(path), from, item: cargo.add(path, from) };
}

/** What is here of it, from an earlier stay. */
export async function heldConversation({ id, agent, session }: Offered): Promise<Holdings["conversations"]> {
  const path = agent && session && ownFile(id, agent, session);
  return path && session ? [{ session, size: statSync(path).size, sha256: await sha256Of(path) }] : [];
}

/** Ask before the task's record changes: a sender must not name a conversation of anything else here. */
export function ownFile(task: string, agent: AgentName, session: string): string | undefined {
  const { transcript, archive } = runtimeOf(agent);
  const path = transcript?.locate(session);
  const known = storedTask(task);
  const isHere = path || archive?.has(session) || findSession(session);
  if ((known?.agent === agent && known.launch?.session === session) || !isHere) return path;
  throw refused(
    "conversation-taken",
    `The conversation ${session} is here already, and is not that task's.`,
    path ? `If it is the same one, move this file away: ${path}` : "See whose it is with: wt session list",
  );
}

/** An earlier copy that the new one does not continue is kept beside it. */
export async function unpackConversation(
  { agent, cwd, earlier }: { agent: AgentName; cwd: string; earlier: string | undefined },
  { session, file, sha256, from, item }: NonNullable<PackedTask["conversation"]>,
  cargo: Cargo,
): Promise<void> {
  const joined = cargo.newFile();
  if (earlier && from > 0) copyFileSync(earlier, joined);
  appendFileSync(joined, readFileSync(cargo.whole(item, "the conversation")));
  if ((await sha256Of(joined)) !== sha256) throw damaged("the conversation");
  const { transcript, archive } = runtimeOf(agent);
  if (archive) return archive.read(await cliOf(agent), session, joined, cwd);
  const target = transcript?.place?.(session, file, cwd);
  if (!target) throw failed("invalid", `${file} is no conversation of ${agent}.`, "Update both sides.");
  if (earlier && from === 0) renameSync(earlier, `${earlier}.${Date.now()}.before-move`);
  writeAtomic(target, readFileSync(joined), { mode: 0o600 });
  transcript?.tie?.(session, target, cwd);
  if (earlier && earlier !== target && existsSync(earlier)) rmSync(earlier);
}

async function cliOf(agent: AgentName): Promise<AgentCli> {
  const cli = await findAgentCli(agent);
  if (cli) return cli;
  throw failed("no-program", `${agent} is not installed, and only it can copy its conversation.`, "Install it.");
}
