// Commands from comments, each handled once. A command is stored when its comment is first seen, and is marked as
// handled in the transaction that carries it out and queues the reply.

import type { Repo } from "../../git/repo.ts";
import { isDue, MAX_FAILURES, nextTryAt } from "../../github/backoff.ts";
import { type Comment, canWrite, isOwnComment, readThread } from "../../github/comments.ts";
import { GitHubError } from "../../github/failure.ts";
import { queueComment } from "../../github/outbox.ts";
import { plain } from "../../github/text.ts";
import { findAgent } from "../../jobs/agents/records.ts";
import { findType } from "../../jobs/agents/types.ts";
import { watchesIssues } from "../../jobs/repos.ts";
import { asWtError, type WtError } from "../../platform/errors.ts";
import { homeDir } from "../../platform/paths.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { prepareCommand } from "./commands.ts";
import { type CommentCommand, parseCommands } from "./parse.ts";
import type { GitHubContext } from "./site.ts";

type Entry = {
  id: number;
  comment: number;
  position: number;
  number: number;
  author: string;
  command: string;
  failures: number;
  not_before: string | null;
};

type Outcome = "done" | "ignored" | "refused" | "failed";

const MOST_COMMANDS = 10;

export function receiveComment({ root }: Repo, { id, number, author, body }: Comment): void {
  if (author === null || isOwnComment({ body })) return;
  // A comment that comes round again may have been edited to say more, or have been seen through another clone.
  if (store().query("SELECT 1 FROM github_commands WHERE comment = ? AND number = ?").get(id, number)) return;
  const isAgent = (name: string): boolean => findAgent(name)?.repos.includes(root) ?? findType(name) !== undefined;
  for (const [position, command] of parseCommands(body, isAgent).slice(0, MOST_COMMANDS).entries()) {
    store().run(
      "INSERT INTO github_commands (repo, comment, position, number, author, command) VALUES (?, ?, ?, ?, ?, ?)",
      [root, id, position, number, author, JSON.stringify(command)],
    );
  }
}

/** In order within each thread: one that must be tried again holds back those after it. */
export async function handleCommands(site: GitHubContext): Promise<void> {
  const waiting = store()
    .query<Entry, [string]>("SELECT * FROM github_commands WHERE repo = ? AND outcome IS NULL ORDER BY id")
    .all(site.repo.root);
  const heldThreads = new Set<number>();
  for (const entry of waiting) {
    if (site.signal.aborted) return;
    const isHandled = !heldThreads.has(entry.number) && isDue(entry.not_before) && (await tryToHandle(site, entry));
    if (!isHandled) heldThreads.add(entry.number);
  }
}

async function tryToHandle(site: GitHubContext, entry: Entry): Promise<boolean> {
  try {
    await handle(site, entry);
  } catch (thrown) {
    const error = asWtError(thrown);
    const isGitHubAway = error instanceof GitHubError && (error.kind === "rate-limit" || error.kind === "login");
    if (isGitHubAway || site.signal.aborted) throw error;
    site.log(`#${entry.number}: a command from ${entry.author} failed: ${error.message}`);
    if (mayPass(error) && entry.failures + 1 < MAX_FAILURES) {
      const values = [nextTryAt(entry.failures + 1), entry.id];
      store().run("UPDATE github_commands SET failures = failures + 1, not_before = ? WHERE id = ?", values);
      return false;
    }
    const { root, slug } = site.repo;
    const reason = `${error.message} ${error.details.next}`.replaceAll(homeDir(), "~").replaceAll(root, slug);
    finish(site, entry, "failed", () => `Not done: ${plain(reason)}`);
  }
  return true;
}

function mayPass(error: WtError): boolean {
  return error instanceof GitHubError || ["fetch-failed", "locked", "store-busy"].includes(error.details.code);
}

async function handle(site: GitHubContext, entry: Entry): Promise<void> {
  const { repo, github } = site;
  const { comment, position, number, author } = entry;
  const command: CommentCommand = JSON.parse(entry.command);
  const thread = await readThread(github, number);
  const isQuestion = command.kind === "job" && command.action === "ask";
  if (!thread.isPull && !(isQuestion && watchesIssues(repo.root))) return finish(site, entry, "ignored");
  if (!(await canWrite(github, author))) {
    const refusal = `Not done: ${plain(author)} has no write permission in this repository.`;
    return finish(site, entry, "refused", wasRefused(repo, entry) ? undefined : () => refusal);
  }
  finish(site, entry, "done", await prepareCommand(site, command, { thread, comment, position }));
}

/** Each person is told once in a thread, so that a stranger cannot make us post without end. */
function wasRefused({ root }: Repo, { number, author }: Entry): boolean {
  const sql = "SELECT 1 FROM github_commands WHERE repo = ? AND number = ? AND author = ? AND outcome = 'refused'";
  return store().query(sql).get(root, number, author) !== null;
}

function finish({ repo }: GitHubContext, { id, number }: Entry, outcome: Outcome, act?: () => string): void {
  transaction(() => {
    if (act) queueComment(repo, number, act());
    store().run("UPDATE github_commands SET outcome = ? WHERE id = ?", [outcome, id]);
  });
}
