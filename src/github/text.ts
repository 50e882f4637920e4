// Makes text that someone else wrote fit to publish.
import { printable } from "../platform/text.ts";

const SECRETS =
  /\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|sk-[\w-]{20,}|xox[abprs]-[\w-]{10,}|AKIA[A-Z0-9]{16})|-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*KEY-----|$)/gs;

/** Hides what has the shape of a well-known token or a private key. */
export function redact(text: string): string {
  return text.replace(SECRETS, "[redacted]");
}

/**
 * Markdown that shows `text` as it is, within one paragraph or list item. It opens no tag, link or block, and a
 * zero-width space keeps `@name` and `#12` from notifying a person or closing an issue.
 */
export function plain(text: string): string {
  return printable(redact(text))
    .trim()
    .replace(/[\\`*_[\]<>&~|$#]|^[-+=]/g, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2")
    .replace(/[@#](?=\w)/g, "$&\u200B")
    .replace(/[\n\u2028\u2029]/g, "<br>");
}
