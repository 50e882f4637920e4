// Finds the private key that an instance will accept.
import { readFileSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { utils } from "ssh2";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { expandTilde, homeDir, withTilde } from "../../platform/paths.ts";
import { userSshConfig } from "../../platform/ssh-hosts.ts";
import { badAnswer } from "../arm/failure.ts";
import type { Compute } from "../arm/instances.ts";

const MAX_KEY_BYTES = 65_536;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]*)/;
const NAME_IT = "Name the private key with --identity <file>.";

/** The key in ~/.ssh whose public half Azure has registered. */
export function findIdentity({ name, sshSettings: { adminPublicKey } }: Compute): string {
  if (!adminPublicKey) throw failed("no-key", `Azure reports no ssh key for ${name}.`, NAME_IT);
  const registered = publicHalf(adminPublicKey);
  if (!registered) throw badAnswer(name, "adminPublicKey: not an ssh key");
  const folder = dirname(userSshConfig());
  const files = listFolder(folder)
    .sort()
    .map((file) => join(folder, file));
  const key = files.find((file) => isPrivateHalf(file, registered));
  if (key) return key;
  const orphan = files.find((file) => file.endsWith(".pub") && publicHalf(readKey(file))?.equals(registered));
  if (orphan) {
    const message = `${withTilde(orphan)} is the public key of ${name}, but its private half is not in ~/.ssh.`;
    throw failed("no-key", message, `${NAME_IT} If an ssh agent holds it, name the .pub file.`);
  }
  const digest = new Bun.CryptoHasher("sha256").update(registered).digest("base64").replace(/=+$/, "");
  throw failed("no-key", `No key in ~/.ssh is the one registered for ${name} (SHA256:${digest}).`, NAME_IT);
}

/** A key that the user named. It need not be the registered one: Studio can add others. */
export function givenIdentity(path: string): string {
  const key = resolve(expandTilde(path));
  if (readKey(key) === "") throw failed("no-key", `There is no readable key at ${withTilde(key)}.`, NAME_IT);
  return key;
}

/** The key's path for an `IdentityFile` line. To ssh, `~` is the account's home, whatever HOME says. */
export function identityForConfig(key: string): string {
  const path = userInfo().homedir === homeDir() ? withTilde(key) : key;
  if (/\p{Cc}|\$\{/u.test(path)) {
    throw failed("bad-key-path", `An ssh config cannot name the file ${JSON.stringify(path)}.`, "Rename the key.");
  }
  return path;
}

function isPrivateHalf(file: string, registered: Buffer): boolean {
  const text = readKey(file);
  const body = PRIVATE_KEY.exec(text)?.[1];
  if (body === undefined) return false;
  const derived = publicHalf(text);
  if (derived) return derived.equals(registered);
  // It has a passphrase. OpenSSH's format carries the public half in the clear; PEM has only the .pub to go by.
  if (text.includes("BEGIN OPENSSH")) return Buffer.from(body, "base64").includes(registered);
  return publicHalf(readKey(`${file}.pub`))?.equals(registered) ?? false;
}

function publicHalf(text: string): Buffer | null {
  const key = utils.parseKey(text);
  return key instanceof Error ? null : key.getPublicSSH();
}

/** Empty for whatever cannot be a key: ~/.ssh also holds sockets, folders and dead links. */
function readKey(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_KEY_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
