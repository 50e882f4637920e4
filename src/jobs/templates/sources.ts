// Takes snapshots of templates from their sources: a file, or a file in a git repository.
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { git, gitReason, tryGit, tryGitRemote } from "../../git/git.ts";
import { failed, usage } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { scratchFolder } from "../../platform/scratch-folder.ts";
import { findSnapshot, requireSnapshot, type Snapshot, saveSnapshot, type TemplateSource } from "./catalog.ts";
import { checkedTemplateId, parseTemplate } from "./template.ts";

const FETCH_MS = 120_000;

/** `path` is within the repository when `url` is given. Such a template has no content until it is updated. */
export async function addTemplate(id: string, from: { path: string; url?: string; ref?: string }): Promise<Snapshot> {
  if (findSnapshot(checkedTemplateId(id))?.source.kind === "builtin") {
    throw usage("builtin-template", `${id} is a built-in template.`, "Give yours another id.");
  }
  const { path, url, ref = "HEAD" } = from;
  if (url !== undefined) {
    const source = { kind: "git", url: existsSync(url) ? resolve(url) : url, ref, path } as const;
    // Agents that use it keep working from the old text until the update.
    return saveSnapshot({ id, source, content: findSnapshot(id)?.content ?? null });
  }
  return refreshed({ id, source: { kind: "file", path: resolve(path) }, content: null, updated_at: null });
}

/** A source that has become invalid leaves the snapshot as it was. */
export async function updateTemplate(id: string): Promise<Snapshot & { changed: boolean }> {
  const before = requireSnapshot(id);
  const after = before.source.kind === "builtin" ? before : await refreshed(before);
  return { ...after, changed: after.content !== before.content };
}

/** What an update would change, as a unified diff; "" for nothing. */
export async function diffTemplate(id: string): Promise<string> {
  const snapshot = requireSnapshot(id);
  using scratch = scratchFolder();
  writeFileSync(join(scratch.path, "snapshot"), snapshot.content ?? "");
  writeFileSync(join(scratch.path, "source"), await readSource(snapshot));
  const flags = ["--no-index", "--no-ext-diff", "--no-color", "--no-prefix", "--text"];
  const { stdout } = await tryGit(scratch.path, ["diff", ...flags, "snapshot", "source"]);
  return stdout.slice(stdout.indexOf("--- ")).trimEnd();
}

export function describeSource(source: TemplateSource): string {
  if (source.kind === "builtin") return "built in";
  return source.kind === "file" ? source.path : `${source.url} ${source.ref}:${source.path}`;
}

async function refreshed(snapshot: Snapshot): Promise<Snapshot> {
  const [content, where] = [await readSource(snapshot), describeSource(snapshot.source)];
  const { id } = parseTemplate(content, where);
  if (id === snapshot.id) return saveSnapshot({ ...snapshot, content });
  throw failed("invalid-template", `${where} has the id ${id}, not ${snapshot.id}.`, "Make the two the same.");
}

async function readSource({ source, content }: Snapshot): Promise<string> {
  if (source.kind === "builtin") return content ?? "";
  return (source.kind === "file" ? readText(source.path) : await fetchFile(source)).replaceAll("\r\n", "\n");
}

/** Nothing is checked out, so none of the repository's filters or hooks can run. */
async function fetchFile({ url, ref, path }: Extract<TemplateSource, { kind: "git" }>): Promise<string> {
  using scratch = scratchFolder();
  const inScratch = ["--git-dir", scratch.path];
  await git(scratch.path, [...inScratch, "init", "--quiet", "--bare"]);
  const fetched = await tryGitRemote(
    scratch.path,
    [...inScratch, "fetch", "-q", "--depth=1", "--", url, ref],
    FETCH_MS,
  );
  if (fetched.code !== 0) {
    const message = `Could not fetch ${ref} from ${url}: ${gitReason(fetched.stderr)}`;
    throw failed("fetch-failed", message, "Check the address and your access to it.");
  }
  const object = `FETCH_HEAD:${path.replace(/^\.?\//, "")}`;
  const size = await tryGit(scratch.path, [...inScratch, "cat-file", "-s", object]);
  if (size.code !== 0) throw failed("no-file", `${url} has no file ${path} at ${ref}.`, "Add it again with its path.");
  checkSize(Number(size.stdout), LIMITS.file, path);
  return (await tryGit(scratch.path, [...inScratch, "cat-file", "blob", object])).stdout;
}
