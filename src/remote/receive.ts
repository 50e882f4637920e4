// The host's side of protocol.ts.
import { readSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { locate, mainCheckout } from "../git/repo.ts";
import { asWtError, failed, hasCode, type WtError } from "../platform/errors.ts";
import { writeAtomic } from "../platform/files.ts";
import { homeDir } from "../platform/paths.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { validate } from "../platform/validate.ts";
import { resolveRepo } from "../tasks/repos.ts";
import { type HostRequest, LENGTH_DIGITS, namesRepo, ON_STDIN } from "./protocol.ts";

const SentFile = v.object({ prefix: v.string(), name: v.string(), text: v.string() });
const RequestSchema = v.object({ argv: v.array(v.union([v.string(), SentFile])), repo: v.nullable(v.string()) });

export function readRequest(word: string): HostRequest {
  return decodeWord(RequestSchema, word === ON_STDIN ? readExactly(readLength()) : word);
}

export function decodeWord<Schema extends v.GenericSchema>(schema: Schema, word: string): v.InferOutput<Schema> {
  const parsed = v.pipe(v.string(), v.parseJson(), schema);
  return validate(parsed, Buffer.from(word, "base64url").toString(), "The request");
}

/** `asTyped` gives the files in a message the names that the caller knows them by. */
type Received = Disposable & { argv: string[]; asTyped(message: string): string };

/** The request's arguments, with each file saved under its own name until they are disposed of. */
export function saveSentFiles(request: HostRequest): Received {
  let folder: ReturnType<typeof scratchFolder> | undefined;
  const names: [path: string, typed: string][] = [];
  const argv = request.argv.map((word, index) => {
    if (typeof word === "string") return word;
    folder ??= scratchFolder();
    const path = join(folder.path, String(index), basename(word.name));
    writeAtomic(path, word.text, { durable: false });
    names.push([path, word.name]);
    return word.prefix + path;
  });
  return {
    argv,
    asTyped: (message) => names.reduce((text, [path, typed]) => text.split(path).join(typed), message),
    [Symbol.dispose]: () => folder?.[Symbol.dispose](),
  };
}

function readLength(): number {
  const digits = readExactly(LENGTH_DIGITS);
  if (/^\d+$/.test(digits)) return Number(digits);
  throw cutOff();
}

function cutOff(): Error {
  const next = "Run it again. If this repeats, keep the shell's start-up files there from reading standard input.";
  return failed("cut-off", "The request was cut off, so nothing was done.", next);
}

/** Not a byte more: the rest of standard input is the command's. */
function readExactly(length: number): string {
  const bytes = Buffer.alloc(length);
  for (let filled = 0; filled < length; ) {
    const count = readSync(0, bytes, filled, length - filled, null);
    if (count === 0) throw cutOff();
    filled += count;
  }
  return bytes.toString();
}

/** Returns what to say if the command turns out to need a repo; null when it is in one, or names its own. */
export function goToRepo({ repo: name, argv }: HostRequest, host: string): WtError | null {
  // A home folder that is itself a repository, of dotfiles say, must not be taken for the one that was meant.
  process.chdir(locate(homeDir()) ? "/" : homeDir());
  const noRepo = (cause: string): WtError => failed("no-repo", cause, "Pass --repo with one from: wt repos");
  if (name === null) return namesRepo(argv) ? null : noRepo(`You are in no repository, so name one of ${host}'s.`);
  try {
    process.chdir(mainCheckout(resolveRepo(name)));
    return null;
  } catch (error) {
    return hasCode(error, "no-repo") ? noRepo(`${host} has no repository named "${name}".`) : asWtError(error);
  }
}
