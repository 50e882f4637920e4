// `tmux.json` in the mail root says where each recipient is notified, and how. People edit it, and sandboxed agents
// can too, so no command is ever read from it.
import { join } from "node:path";
import * as v from "valibot";
import { editJsonc, readJsonc } from "../../platform/jsonc.ts";
import { validate } from "../../platform/validate.ts";
import { Mode, type NotifyMode, SessionName, type Topology } from "../topology/schema.ts";

export type TmuxConfig = { session?: string; mode?: NotifyMode; targets: Record<string, string | undefined> };

export type Window = { name: string; target: string; cwd: string };

const Entry = v.union([
  v.string(),
  v.pipe(
    v.object({ target: v.optional(v.string()) }),
    v.transform(({ target }) => target),
  ),
]);

const TmuxFile = v.object({
  session: v.optional(SessionName),
  notify_mode: v.optional(Mode),
  windows: v.optional(v.record(v.pipe(v.string(), v.toLowerCase()), Entry), {}),
});

export function readTmuxFile(root: string): TmuxConfig {
  const { session, notify_mode, windows } = validate(TmuxFile, readJsonc(pathIn(root)) ?? {}, pathIn(root));
  return { session, mode: notify_mode, targets: windows };
}

export function tmuxConfigOf(topology: Topology | null): TmuxConfig {
  if (!topology) return { targets: {} };
  const { session, notify_mode, targets } = topology.tmux;
  const own = topology.agents.flatMap(({ name, tmux_target }) => (tmux_target ? [[name, tmux_target]] : []));
  return { session, mode: notify_mode, targets: { ...targets, ...Object.fromEntries(own) } };
}

/** Leaves the file's other keys, and its comments. */
export function writeTmuxFile(root: string, session: string, mode: NotifyMode | undefined, windows: Window[]): void {
  editJsonc(pathIn(root), [
    { path: ["session"], value: session },
    { path: ["updated_at"], value: new Date().toISOString() },
    ...(mode ? [{ path: ["notify_mode"], value: mode }] : []),
    ...windows.map(({ name, target, cwd }) => ({ path: ["windows", name], value: { target, cwd } })),
  ]);
}

/** The messages that an earlier watcher, of the tools that share this layout, has announced. */
export function seenByOtherWatcher(root: string, session: string): Set<string> {
  const path = join(root, "runtime", `tmux-seen-${session}.json`);
  return new Set(validate(v.object({ seen: v.optional(v.array(v.string()), []) }), readJsonc(path) ?? {}, path).seen);
}

function pathIn(root: string): string {
  return join(root, "tmux.json");
}
