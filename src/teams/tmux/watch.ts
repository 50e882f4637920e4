// Announces new mail in each recipient's tmux pane, once. The mailbox stays the authority.

import { basename, join } from "node:path";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import type { Session } from "../../model/sessions.ts";
import { messageOf } from "../../platform/errors.ts";
import { tryLock } from "../../platform/lock.ts";
import type { Pane } from "../../rows/tmux/index.ts";
import { displayOn, findPane, foregroundPrograms } from "../../rows/tmux/index.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import { submitAgain, typeInto } from "../../sessions/steering/typing.ts";
import { type MailSummary, summarizeMail, unreadPaths } from "../mail/list.ts";
import { addReceipt, hasReceipt, listMailboxes } from "../mail/mailboxes.ts";
import { openSessionsOf } from "../members.ts";
import { findTopology, mailRoot } from "../team.ts";
import type { NotifyMode } from "../topology/schema.ts";
import { readTmuxFile, seenByOtherWatcher, tmuxConfigOf } from "./config.ts";

export type WatchOptions = { session?: string; mode?: NotifyMode; once: boolean; report(line: string): void };

type Route = { session: string; mode: NotifyMode; target: string };

const POLL_MS = 200;
/** How long a recipient that could not be reached is left alone. */
const RETRY_MS = 500;
const DEFAULT_SESSION = "mwa";

/** Null while another watcher holds it. */
export function tryWatchLock(repo: Repo): Disposable | null {
  return tryLock(coppiceDir(repo, "locks", "mail-watcher"));
}

/** Runs until the process ends, or for one pass. Each recipient is served on its own, so that none waits for another. */
export async function watchMail(repo: Repo, options: WatchOptions): Promise<void> {
  // A file that is wrong at the start ends the watcher; one that is caught half edited later does not.
  readTmuxFile(mailRoot(repo));
  const serving = new Map<string, Promise<void>>();
  const lastSaid = new Map<string, string>();
  const serve = async (root: string, recipient: string, paths: string[]): Promise<void> => {
    const obstacle = await announce(repo, root, recipient, paths, options).catch(messageOf);
    if (obstacle && obstacle !== lastSaid.get(recipient)) options.report(`Mail for ${recipient} waits: ${obstacle}`);
    lastSaid.set(recipient, obstacle ?? "");
    if (obstacle && !options.once) await Bun.sleep(RETRY_MS);
    serving.delete(recipient);
  };
  for (;;) {
    const root = mailRoot(repo);
    for (const recipient of listMailboxes(root).filter((name) => !serving.has(name))) {
      const paths = unreadPaths(root, recipient, "announced");
      if (paths.length > 0) serving.set(recipient, serve(root, recipient, paths));
    }
    if (options.once) return void (await Promise.all(serving.values()));
    await Bun.sleep(POLL_MS);
  }
}

/** Returns why it must be tried again, or null. */
async function announce(
  repo: Repo,
  root: string,
  recipient: string,
  paths: string[],
  options: WatchOptions,
): Promise<string | null> {
  const { session, mode, target } = routeTo(repo, root, recipient, options);
  const seen = seenByOtherWatcher(root, session);
  // An agent that a hook has already held back for a message chose to leave it.
  const isStale = (path: string): boolean =>
    seen.has(path) || (mode !== "display" && hasReceipt(root, recipient, path, "reminded"));
  for (const path of paths.filter(isStale)) addReceipt(root, recipient, path, "announced");
  const messages = summarizeMail(
    root,
    paths.filter((path) => !isStale(path)),
  );
  const [first] = messages;
  if (!first) return null;

  const sessions = openSessionsOf(repo, recipient);
  const ownPane = sessions.find(({ pane }) => pane)?.pane;
  const pane = (await findPane(target)) ?? (ownPane ? await findPane(ownPane) : null);
  if (!pane) return `tmux has no ${target}`;
  // Marked first: a watcher that is killed while typing must not type it again.
  const mark = (): void => {
    for (const { path } of messages) addReceipt(root, recipient, path, "announced");
  };
  const report = (outcome: string): null => {
    options.report(`${outcome} ${messages.map(({ id }) => id).join(", ")} for ${recipient}`);
    return null;
  };
  if (mode === "display") {
    mark();
    const inbox = join(basename(root), recipient, "inbox");
    let shown = false;
    for (const message of messages)
      shown = await displayOn(pane, `${headline(message)}. It is in ${inbox}: wt mail read ${message.id}`);
    return report(shown ? "Displayed" : "Nobody is attached to see");
  }
  const absent = await whyNoIdleAgent(pane, sessions);
  if (absent) return absent;
  const [terminal, notice] = [{ kind: "tmux", id: pane.id } as const, noticeOf(mode, first, messages)];
  const typed = await typeInto(terminal, notice, { pasting: mark });
  if (typeof typed === "object") return typed.why;
  return report(typed || (await submitAgain(terminal, notice)) ? "Typed" : "Typed, but could not submit,");
}

/** With no session, the pane must run an agent whose screen alone tells when it is at work. */
export async function whyNoIdleAgent(pane: Pane, openSessions: Session[]): Promise<string | null> {
  const sessions = openSessions.filter((session) => session.pane === pane.id);
  const occupied = sessions.find(({ state }) => state !== "idle");
  if (sessions.length > 0) return occupied ? `its agent is ${occupied.state}` : null;
  const programs = (await foregroundPrograms(pane)).map((program) => /^\w*/.exec(program)?.[0]);
  const runsAgent = AGENT_NAMES.some((name) => runtimeOf(name).screen?.showsBusy && programs.includes(name));
  return runsAgent ? null : "no agent is known to be in its pane";
}

function noticeOf(mode: NotifyMode, first: MailSummary, messages: MailSummary[]): string {
  const news = headline(first) + (messages.length > 1 ? ` and ${messages.length - 1} more` : "");
  const steps =
    mode === "codex-prompt"
      ? ", act on it, answer with wt mail reply if needed, then run wt mail done with its id"
      : "";
  return `${news}. Run wt mail read${steps}.`;
}

/** Words alone: in a prompt box, signs such as @ and $ open menus, and a control character is a key. */
function headline({ topic, from }: MailSummary): string {
  const plain = (text: string): string =>
    text
      .replace(/[^\p{L}\p{M}\p{N}.,:_-]+/gu, " ")
      .trim()
      .slice(0, 80)
      .toWellFormed();
  return `MWA inbox: ${plain(topic)} (from ${plain(from)})`;
}

/** Flags beat `tmux.json`, which beats the topology. */
function routeTo(repo: Repo, root: string, recipient: string, options: WatchOptions): Route {
  const [file, topology] = [readTmuxFile(root), tmuxConfigOf(findTopology(repo))];
  const session = options.session ?? file.session ?? topology.session ?? DEFAULT_SESSION;
  return {
    session,
    mode: options.mode ?? file.mode ?? topology.mode ?? "display",
    target: file.targets[recipient] ?? topology.targets[recipient] ?? `${session}:${recipient}`,
  };
}
