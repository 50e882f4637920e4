/** A SHA-256 of text. The hash library takes 5 ms to load, so that waits until a command needs it. */
export function fingerprint(text: string): string {
  const { digest }: typeof import("ohash/crypto") = require("ohash/crypto");
  return digest(text);
}
