// What Gemini CLI keeps on disk: a folder for each project, with a transcript for each of its sessions.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { homeDir } from "../../platform/paths.ts";
import { Content, Count, causeInAnswer, parseLine } from "../common/lines.ts";
import type { Entry, Runtime } from "../runtime.ts";

export const geminiHome: Runtime["home"] = {
  variable: "GEMINI_CLI_HOME",
  folder: () => join(process.env.GEMINI_CLI_HOME || homeDir(), ".gemini"),
};

const OWNER_FILE = ".project_root";

const Projects = v.object({ projects: v.record(v.string(), v.string()) });
const Heading = v.object({ sessionId: v.string() });
const Message = v.object({
  id: v.string(),
  timestamp: v.string(),
  type: v.string(),
  content: Content,
  toolCalls: v.optional(v.array(v.unknown()), []),
  tokens: v.nullish(v.object({ input: Count, output: Count, cached: Count, thoughts: Count })),
});

/** Newest first. A file's name has only the start of its session's id. Gemini cannot resume one that has no prompt. */
export function transcripts(session = ""): string[] {
  const cwd = join(geminiHome.folder(), "tmp");
  const all = existsSync(cwd) ? [...new Bun.Glob("*/chats/session-*.jsonl").scanSync({ cwd, absolute: true })] : [];
  return all
    .filter((path) => session === "" || (path.endsWith(`-${session.slice(0, 8)}.jsonl`) && idOf(path) === session))
    .filter(hasPrompt)
    .sort((a, b) => Bun.file(b).lastModified - Bun.file(a).lastModified || basename(b).localeCompare(basename(a)));
}

export function idOf(transcript: string): string | null {
  return parseLine(Heading, readRaw(transcript)?.split("\n", 1)[0] ?? "")?.sessionId ?? null;
}

/** Gemini resumes a session only in the folder where it began. */
export function canResumeIn(cwd: string, transcript: string): boolean {
  return ownerOf(join(transcript, "../..")) === cwd;
}

export function placeTranscript(session: string, file: string, cwd: string): string | null {
  const isItsName = file.startsWith("session-") && file.endsWith(`-${session.slice(0, 8)}.jsonl`);
  return isItsName ? join(projectFolder(cwd), "chats", file) : null;
}

export function tieTranscript(_session: string, transcript: string, cwd: string): void {
  writeAtomic(join(transcript, "../..", OWNER_FILE), cwd);
}

/** Gemini takes the one in its list of projects, or else any that names `cwd` as its owner. */
function projectFolder(cwd: string): string {
  const all = join(geminiHome.folder(), "tmp");
  const listed = parseLine(Projects, readRaw(join(geminiHome.folder(), "projects.json")) ?? "")?.projects[cwd];
  if (listed && (ownerOf(join(all, listed)) ?? cwd) === cwd) return join(all, listed);
  const owned = listFolder(all).find((name) => ownerOf(join(all, name)) === cwd);
  // With a capital or a sign in a name, it would throw its whole list away.
  return join(all, owned ?? `task-${Bun.hash(cwd).toString(36)}`);
}

function ownerOf(project: string): string | undefined {
  return readRaw(join(project, OWNER_FILE))?.trim();
}

function hasPrompt(transcript: string): boolean {
  return (readRaw(transcript) ?? "").split("\n").some((line) => readGeminiEntries(line)[0]?.type === "begin");
}

/** A message is written again whenever it gains or ends a tool call. */
export function readGeminiEntries(text: string): Entry[] {
  const message = parseLine(Message, text);
  if (!message) return [];
  const { id, timestamp: at, type, content, toolCalls, tokens } = message;
  if (type === "error") return [{ type: "end", at, outcome: "failed", text: apiMessage(content) }];
  if (type === "info") return content === "Request cancelled." ? [{ type: "end", at, outcome: "interrupted" }] : [];
  if (type === "user") {
    const prompt = content.replace(/<(session|hook)_context>.*<\/\1_context>/s, "").trim();
    return prompt === ""
      ? []
      : [
          { type: "begin", at, key: id },
          { type: "prompt", at, text: prompt },
        ];
  }
  if (type !== "gemini") return [];
  const isFinal = toolCalls.length === 0 && content !== "";
  const reply: Entry = { type: "reply", at, id, text: isFinal ? content : "", isFinal };
  if (!tokens) return [reply];
  const counts = {
    input_tokens: tokens.input,
    cached_input_tokens: tokens.cached,
    output_tokens: tokens.output + tokens.thoughts,
  };
  return [{ type: "tokens", at, id, tokens: counts }, reply];
}

/** Gemini reports a failure as the server's whole answer, in brackets. */
export function apiMessage(report: string): string {
  return causeInAnswer(/^\[API Error: (\{.*\})/s.exec(report)?.[1] ?? "") ?? report;
}
