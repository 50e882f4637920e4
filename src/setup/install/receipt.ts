// The receipt says what an install put where and what it displaced. Updating and uninstalling work from it alone.
import { lstatSync, readFileSync } from "node:fs";
import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { realPath } from "../../platform/paths.ts";
import { VERSION } from "../../platform/version.ts";
import { dataDir } from "../layout.ts";

export const EXTRAS = ["zshrc", "gitconfig", "tmux-conf", "statusline", "cmux-config"] as const;
/** Personal taste: each is opt-in, and the choice sticks. */
export type Extra = (typeof EXTRAS)[number];

const MergedValue = v.object({
  key: v.array(v.string()),
  /** The key's last part is the `id` of an item in a list. */
  inList: v.optional(v.boolean()),
  value: v.unknown(),
  /** What the user had there. */
  previous: v.optional(v.unknown()),
});
export type MergedValue = v.InferOutput<typeof MergedValue>;

const MergedFile = v.object({
  values: v.array(MergedValue),
  /** The text before our first edit (null: no file), and the fingerprint after our last. Null once others edit between. */
  undo: v.nullable(v.object({ original: v.nullable(v.string()), written: v.string() })),
});
export type MergedFile = v.InferOutput<typeof MergedFile>;

const ByPath = v.record(v.string(), v.string());
const Receipt = v.object({
  format: v.literal(1),
  version: v.string(),
  /** Null when the binaries did not come through install.sh. */
  origin: v.nullable(v.object({ source: v.string(), revision: v.string() })),
  extras: v.array(v.picklist(EXTRAS)),
  /** Each copied file's fingerprint, as shipped. */
  files: ByPath,
  /** Each link's target. */
  links: ByPath,
  /** Where the user's own file of that path waits to be put back. */
  displaced: ByPath,
  merged: v.record(v.string(), MergedFile),
  /** Git's settings file, once it includes ours. */
  gitconfig: v.nullable(v.object({ path: v.string(), created: v.boolean() })),
  /** Those that the install made. */
  folders: v.array(v.string()),
});
export type Receipt = v.InferOutput<typeof Receipt>;

/** Left by a killed install: the receipt that holds instead, if the file that it was about to change has changed. */
const Pending = v.object({ path: v.string(), identity: v.string(), receipt: Receipt });
const Saved = v.object({ ...Receipt.entries, pending: v.optional(Pending) });

export function receiptPath(): string {
  return dataDir("install.json");
}

export function emptyReceipt(): Receipt {
  const nothing = { extras: [], files: {}, links: {}, displaced: {}, merged: {}, gitconfig: null, folders: [] };
  return { format: 1, version: VERSION, origin: null, ...nothing };
}

/** Null when Coppice is not installed for this user. */
export function readReceipt(): Receipt | null {
  const text = readRaw(receiptPath());
  if (text === null) return null;
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), Saved), text);
  if (result.success) {
    const { pending, ...receipt } = result.output;
    return pending && identityOf(pending.path) !== pending.identity ? pending.receipt : receipt;
  }
  throw failed(
    "bad-receipt",
    `${receiptPath()} is damaged, or was written by a newer release.`,
    "Move it aside, then install again with --replace-wt.",
  );
}

/** Private, since it holds copies of the user's settings. `next` is what will hold once its `path` is replaced. */
export function saveReceipt(receipt: Receipt, next?: { path: string; receipt: Receipt }): void {
  const pending = next && { ...next, identity: identityOf(next.path) };
  const text = `${JSON.stringify(v.parse(Saved, { ...receipt, pending }), null, 2)}\n`;
  if (text !== readRaw(receiptPath())) writeAtomic(receiptPath(), text, { mode: 0o600 });
}

/** Changes when a path, or the file that it links to, is made, removed or renamed over. */
function identityOf(path: string): string {
  return [path, realPath(path)].map((name) => lstatSync(name, { throwIfNoEntry: false, bigint: true })?.ino).join();
}

/** Tells changed content from unchanged. Not a cryptographic hash, which would take seconds over the binaries. */
export function quickHash(content: string | Uint8Array): string {
  return Bun.hash.xxHash3(content).toString(16);
}

export function quickHashOfFile(path: string): string {
  return quickHash(readFileSync(path));
}
