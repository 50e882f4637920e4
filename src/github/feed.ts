// Follows a list that GitHub sorts newest first. Its address never changes, so a quiet list costs one 304
// however long it is.
import type * as v from "valibot";
import type { Repo } from "../git/repo.ts";
import { store, transaction } from "../platform/store/store.ts";
import { readPages } from "./api.ts";
import type { GitHubRemote } from "./remote.ts";

export type Feed<Item> = {
  url: string;
  schema: v.GenericSchema<unknown, Item[]>;
  timeOf(item: Item): string;
  /** Nothing older is wanted. */
  since: string;
  what: string;
};

/** The first page's ETag, and the newest time in it by GitHub's clock. */
type Cursor = { etag: string | null; newest: string };

/** An item can show up a little after a newer one. */
const OVERLAP_MS = 60_000;

/**
 * Hands each new item to `take`, oldest first, in the transaction that moves the cursor. Items near the cursor come
 * again, so `take` must know what it has had.
 */
export async function followFeed<Item>(
  repo: Repo,
  github: GitHubRemote,
  { url, schema, timeOf, since, what }: Feed<Item>,
  take: (item: Item) => void,
): Promise<void> {
  const cursor = store()
    .query<Cursor, [string, string]>("SELECT etag, newest FROM github_cursors WHERE repo = ? AND url = ?")
    .get(repo.root, url);
  // GitHub's times are whole seconds.
  const start = Date.parse(since) - 999;
  const floor = cursor ? Math.max(start, Date.parse(cursor.newest) - OVERLAP_MS) : start;
  const items: Item[] = [];
  const etags: (string | null)[] = [];
  for await (const page of readPages(github, url, schema, what, cursor?.etag)) {
    const recent = page.body.filter((item) => Date.parse(timeOf(item)) >= floor);
    etags.push(page.etag);
    items.push(...recent);
    if (recent.length < page.body.length) break;
  }
  const [etag] = etags;
  if (etag === undefined) return;
  const newest = items[0] === undefined ? (cursor?.newest ?? since) : timeOf(items[0]);
  transaction(() => {
    for (const item of items.toReversed()) take(item);
    store().run("INSERT OR REPLACE INTO github_cursors VALUES (?, ?, ?, ?)", [repo.root, url, newest, etag]);
  });
}
