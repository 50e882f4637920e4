// How one `wt` speaks to another over ssh: `~/.local/bin/wt --serve <protocol> <alias> <request>`.
//
// sshd gives that line to the user's login shell, whichever it is. So the line holds only characters that every
// shell takes as they are, and all that a user wrote is inside the encoded request. The first three words after
// `wt`, and the greeting, must never change: they are how two releases find out that they differ.
import { failed } from "../platform/errors.ts";
import { VERSION } from "../platform/version.ts";

/** Raise it when a request, or the answer to a `wt remote` command, changes in a way the other side cannot read. */
const PROTOCOL = 1;

/** In full, since `ssh host command` reads no profile and so has a bare PATH. */
export const WT_ON_HOST = "~/.local/bin/wt";

/** The first thing `wt` prints. What comes before it is from the login shell's start-up files. */
export const GREETING = "\0coppice\n";

/** A file of the caller's. The host saves it, and the argument becomes `prefix` and then the path of that copy. */
export type SentFile = { prefix: string; name: string; text: string };

/** `repo` names the repository to run in, where the command does not name one. */
export type HostRequest = { argv: (string | SentFile)[]; repo: string | null };

/** In place of the request: it comes ahead of the command's own input, after its length in `LENGTH_DIGITS` digits. */
export const ON_STDIN = "stdin";
export const LENGTH_DIGITS = 8;

export function requestLine(host: string, request: HostRequest | typeof ON_STDIN, wt: string = WT_ON_HOST): string {
  return `${wt} --serve ${PROTOCOL} ${host} ${request === ON_STDIN ? request : encodeWord(request)}`;
}

export function requestInput(request: HostRequest): Uint8Array {
  const encoded = encodeWord(request);
  return Buffer.from(String(encoded.length).padStart(LENGTH_DIGITS, "0") + encoded);
}

export function namesRepo(argv: HostRequest["argv"]): boolean {
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  return flags.some((word) => typeof word === "string" && /^(--repo(=|$)|-r\S*$)/.test(word));
}

/** Any value as one word of letters, digits, dashes and underscores. */
export function encodeWord(value: object): string {
  return Buffer.from(JSON.stringify(value)).toString("base64url");
}

export function checkProtocol(theirs: string, host: string): void {
  if (theirs === String(PROTOCOL)) return;
  throw failed(
    "protocol-mismatch",
    `wt ${VERSION} on ${host} speaks protocol ${PROTOCOL}, and wt here speaks ${theirs}.`,
    Number(theirs) > PROTOCOL ? `Update the host: wt -H ${host} update` : "Update this machine: wt update",
  );
}
