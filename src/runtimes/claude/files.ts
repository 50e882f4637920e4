// What Claude Code keeps on disk: a transcript for each session, filed by its folder, and a status for each process.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { refused } from "../../platform/errors.ts";
import { listFolder, readRaw } from "../../platform/files.ts";
import { cliHome } from "../common/home.ts";
import { parseLine } from "../common/lines.ts";
import type { Runtime } from "../runtime.ts";

export const claudeHome = cliHome("CLAUDE_CONFIG_DIR", ".claude");

const LONGEST_PROJECT_NAME = 200;
const HANDOVER_MS = 1000;

const OwnStatus = v.object({ sessionId: v.string(), status: v.string(), statusUpdatedAt: v.number() });
const STATES = new Map<string, "working" | "waiting" | "idle">([
  ["busy", "working"],
  ["waiting", "waiting"],
  ["idle", "idle"],
  // Only a command in the background is left.
  ["shell", "idle"],
]);

/** Claude sends no hook on Esc, or on an answer to its dialog. The file is undocumented. */
export const readOwnState: Runtime["ownState"] = (session, pid, since) => {
  const own = readOwnStatus(session, pid);
  return own && own.statusUpdatedAt > Date.parse(since) ? STATES.get(own.status) : undefined;
};

/** It stays busy while a subagent runs, however the turn ended, and rests for a moment before the turn that takes the result. */
export const isBusyBetweenTurns: Runtime["isBusyBetweenTurns"] = (session, pid) => {
  const own = readOwnStatus(session, pid);
  return own !== null && (own.status === "busy" || Math.abs(Date.now() - own.statusUpdatedAt) < HANDOVER_MS);
};

function readOwnStatus(session: string, pid: number): v.InferOutput<typeof OwnStatus> | null {
  const own = parseLine(OwnStatus, readRaw(join(claudeHome.folder(), "sessions", `${pid}.json`)) ?? "");
  return own?.sessionId === session ? own : null;
}

/** A session that was closed before its first message has no transcript, and cannot be resumed. */
export function transcriptOf(session: string): string | undefined {
  const projects = projectsFolder();
  return listFolder(projects)
    .map((project) => join(projects, project, `${session}.jsonl`))
    .find(existsSync);
}

export function projectsFolder(): string {
  return join(claudeHome.folder(), "projects");
}

/** The name under which Claude files the sessions of a folder. A long one is cut, and ends in a hash of the path. */
export function projectName(folder: string): string {
  const name = folder.replace(/[^A-Za-z0-9]/g, "-");
  if (name.length <= LONGEST_PROJECT_NAME) return name;
  const hash = folder.split("").reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, LONGEST_PROJECT_NAME)}-${Math.abs(hash).toString(36)}`;
}

export function placeTranscript(session: string, file: string, cwd: string): string | null {
  return file === `${session}.jsonl` ? join(projectsFolder(), projectName(cwd), file) : null;
}

/** Beside the transcript, a folder of the session's name holds those of its subagents. */
export function moveTranscript(session: string, from: string, to: string): void {
  const [source, target] = [join(projectsFolder(), projectName(from)), join(projectsFolder(), projectName(to))];
  const names = source === target ? [] : [session, `${session}.jsonl`].filter((name) => existsSync(join(source, name)));
  const taken = names.find((name) => existsSync(join(target, name)));
  if (taken) {
    throw refused(
      "two-transcripts",
      `Claude Code has ${taken} in both ${source} and ${target}.`,
      "Move the one that you do not want elsewhere.",
    );
  }
  for (const name of names) {
    mkdirSync(target, { recursive: true, mode: 0o700 });
    renameSync(join(source, name), join(target, name));
  }
}
