// What teams add to `wt hook`. This runs on every event: it looks up a row or two, and loads the rest only on need.

import { locate } from "../git/repo.ts";
import { openMembersAround } from "../model/sets.ts";
import { recordAt } from "../model/tasks.ts";
import { existsSync } from "../platform/lazy-fs.ts";
import type { HookAnswer } from "../runtimes/dialect.ts";
import { carriesContext, type HookEvent } from "../sessions/hook/event.ts";
import { mayHaveNewMail } from "./mail/last-look.ts";
import { COORDINATOR, mailRoot } from "./team.ts";

/** A line that has none of these holds no write that `shellWrites` could find. */
const MAY_WRITE = />|\b(tee|g?sed|perl|cp|mv|rm|ln|dd|touch|truncate|install|unlink)\b/;

/** One handler, so that mail is never marked as told in an answer that denies the call. */
export async function teamHook(event: HookEvent): Promise<HookAnswer | undefined> {
  if (!event.session.repo) return undefined;
  const deny = event.name === "PreToolUse" ? await denial(event) : undefined;
  return deny ? { deny } : mailNews(event, event.session.repo);
}

async function denial({ call, session: { worktree } }: HookEvent): Promise<string | undefined> {
  if (!call || call.kind === "other") return undefined;
  if (call.kind === "shell" && /\bstash\b/.test(call.command)) {
    const reason = await (await import("./enforce/stash.ts")).foreignStash(call.command, call.cwd);
    if (reason) return reason;
  }
  if (!worktree || (call.kind === "shell" && !MAY_WRITE.test(call.command))) return undefined;
  const record = recordAt(worktree);
  if (!record) return undefined;
  const others = (record.group ? openMembersAround(record.id) : []).flatMap(
    ({ id, path }) => (id !== record.id && path && recordAt(path)) || [],
  );
  const members = [record, ...others];
  for (const member of members.filter(({ scope }) => scope)) {
    const elsewhere = members.flatMap(({ path }) => (path === member.path ? [] : path));
    const reason = await (await import("./enforce/enforce.ts")).outOfScope(member, call, elsewhere);
    if (reason) return reason;
  }
  return undefined;
}

async function mailNews({ name, session, subagent }: HookEvent, repoRoot: string): Promise<HookAnswer | undefined> {
  // A subagent's context ends with it. A job's last message is its result, which a reminder would displace.
  if (subagent || process.env.WT_JOB_ID || !(name === "Stop" || carriesContext(name, session))) return undefined;
  const root = mailRoot({ root: repoRoot });
  if (!existsSync(root)) return undefined;
  const recipient = session.worktree ? await workerIn(session.worktree) : COORDINATOR;
  if (!recipient || (name !== "Stop" && !mayHaveNewMail(root, recipient))) return undefined;
  const { takeNotice } = await import("./mail/notice.ts");
  return name === "Stop"
    ? { block: takeNotice(root, recipient, "reminded") }
    : { context: takeNotice(root, recipient, "told") };
}

/** A worktree that wt did not make may be the main checkout of a bare clone. */
async function workerIn(worktree: string): Promise<string | undefined> {
  const record = recordAt(worktree);
  const repo = record && !record.followsHead ? undefined : locate(worktree)?.repo;
  return repo ? (await import("./members.ts")).actorAt(repo, worktree) : record?.name;
}
