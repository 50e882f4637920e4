// Follows a list that GitHub sorts newest first. Its address never changes, so a quiet list costs one 304
// however long it is.
import type * as v from "valibot";
import { hasChanged, readPages } from "./api.ts";
import type { GitHubRemote } from "./remote.ts";

/** How far a feed was read: the first page's ETag, and the newest time in it by GitHub's clock. */
export type Cursor = { etag: string | null; newest: string };

export type Feed<Item> = {
  url: string;
  schema: v.GenericSchema<unknown, Item[]>;
  timeOf(item: Item): string;
  what: string;
};

/** An item can show up a little after a newer one. */
const OVERLAP_MS = 60_000;

/**
 * What is new since `cursor`, oldest first, or null when nothing changed. Items near the cursor come again, so the
 * caller must know what it has handled, and saves the new cursor only once it has.
 */
export async function readFeed<Item>(
  github: GitHubRemote,
  { url, schema, timeOf, what }: Feed<Item>,
  cursor: Cursor,
): Promise<{ items: Item[]; cursor: Cursor } | null> {
  if (cursor.etag !== null && !(await hasChanged(github, { url, etag: cursor.etag }, what))) return null;
  const floor = Date.parse(cursor.newest) - OVERLAP_MS;
  const items: Item[] = [];
  let etag: string | null = null;
  for await (const page of readPages(github, url, schema, what)) {
    if (page.url === url) etag = page.etag;
    const recent = page.body.filter((item) => Date.parse(timeOf(item)) >= floor);
    items.push(...recent);
    if (recent.length < page.body.length) break;
  }
  const newest = items[0] === undefined ? cursor.newest : timeOf(items[0]);
  return { items: items.reverse(), cursor: { etag, newest } };
}
