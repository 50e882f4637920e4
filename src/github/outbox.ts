// Posts each comment once, through crashes and lost replies. A comment is marked as sent before it goes out, and one
// so marked is looked for on GitHub before it is sent again.

import { coppiceDir, type Repo } from "../git/repo.ts";
import { tryLock } from "../platform/lock.ts";
import { store } from "../platform/store/store.ts";
import { isDue, MAX_FAILURES, nextTryAt } from "./backoff.ts";
import { hasComment, postComment } from "./comments.ts";
import { isRejection, isUnanswered } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";

type Letter = {
  id: number;
  number: number;
  token: string;
  text: string;
  sent_at: string | null;
  refusals: number;
  not_before: string | null;
};

/** GitHub works on a request for this long at most, so until then a lost comment may yet appear. */
const SETTLE_MS = 10_000;

/** Call it in the transaction that records why the comment is due. */
export function queueComment(repo: Repo, number: number, text: string): void {
  const values = [repo.root, number, crypto.randomUUID(), text];
  store().run("INSERT INTO github_outbox (repo, number, token, text) VALUES (?, ?, ?, ?)", values);
}

/** Sends what is due, in order within each thread. Returns remarks about comments that GitHub refused. */
export async function flushComments(repo: Repo, github: GitHubRemote): Promise<string[]> {
  const letters = store().query<Letter, [string]>("SELECT * FROM github_outbox WHERE repo = ? ORDER BY id");
  if (!letters.get(repo.root)) return [];
  using lock = tryLock(coppiceDir(repo, "locks", "outbox"));
  if (!lock) return [];
  const remarks: string[] = [];
  const heldThreads = new Set<number>();
  for (const letter of letters.all(repo.root)) {
    try {
      const isPosted = !heldThreads.has(letter.number) && isDue(letter.not_before) && (await deliver(github, letter));
      if (isPosted) discard(letter);
      else heldThreads.add(letter.number);
    } catch (error) {
      if (!isRejection(error)) throw error;
      const isFinal = isRejection(error, 404, 410) || letter.refusals + 1 >= MAX_FAILURES;
      remarks.push(`${error.message} ${isFinal ? "The comment is dropped." : "It will be tried again."}`);
      if (isFinal) discard(letter);
      else postpone(letter);
      heldThreads.add(letter.number);
    }
  }
  return remarks;
}

async function deliver(github: GitHubRemote, letter: Letter): Promise<boolean> {
  const { number, token, text, sent_at } = letter;
  if (sent_at !== null) {
    const isSettled = Date.now() - Date.parse(sent_at) >= SETTLE_MS;
    if (await hasComment(github, number, token)) return true;
    if (!isSettled) return false;
  }
  markSent(letter, new Date().toISOString());
  try {
    await postComment(github, number, token, text);
    return true;
  } catch (error) {
    // The request may have waited its turn, so the time counts from now.
    markSent(letter, isUnanswered(error) ? new Date().toISOString() : null);
    throw error;
  }
}

function markSent({ id }: Letter, at: string | null): void {
  store().run("UPDATE github_outbox SET sent_at = ? WHERE id = ?", [at, id]);
}

function postpone({ id, refusals }: Letter): void {
  const values = [refusals + 1, nextTryAt(refusals + 1), id];
  store().run("UPDATE github_outbox SET refusals = ?, not_before = ? WHERE id = ?", values);
}

function discard({ id }: Letter): void {
  store().run("DELETE FROM github_outbox WHERE id = ?", [id]);
}
