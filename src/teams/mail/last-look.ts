// Lets a hook see that an inbox has not changed without listing it, which would load node:fs on every tool call.
import { join } from "node:path";
import { modifiedAt } from "../../platform/lazy-fs.ts";

/** Made anew just before a hook lists the inbox, so whatever arrives after that is no older than it. */
export function lastLookPath(root: string, recipient: string): string {
  return join(root, "runtime", "looked", recipient);
}

export function mayHaveNewMail(root: string, recipient: string): boolean {
  const changed = modifiedAt(join(root, recipient, "inbox"));
  return changed !== null && changed >= (modifiedAt(lastLookPath(root, recipient)) ?? 0);
}
