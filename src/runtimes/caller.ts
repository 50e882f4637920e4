// The variables that describe whoever called `wt`, rather than what their person has set. They must not reach another
// agent, a row, the tmux server or the daemon. A test compares each dialect's `traces` with what the real CLI sets.

import { apartFromTask, OF_A_TASK, without } from "../platform/caller.ts";
import { type Environment, type RunOptions, spawnDetached } from "../platform/process.ts";
import { REGISTRY } from "./registry.ts";

/** As a child's `env`, takes away the calling agent's session, and the caller's task or job. */
export function withoutCaller(env: Environment = process.env): Environment {
  const traces = Object.values(REGISTRY).flatMap(({ dialect }) => dialect.traces ?? []);
  const imposed = traces.flatMap(({ imposed }) => (imposed?.sign(env) ? imposed : []));
  const isCallers = (name: string): boolean =>
    OF_A_TASK.test(name) ||
    traces.some(({ session }) => session?.test(name)) ||
    imposed.some(({ values }) => name in values && env[name] === values[name]);
  const PATH = env.PATH?.split(":").filter((folder) => !traces.some(({ helpers }) => helpers?.test(folder)));
  const added = imposed.reduce((sum, { gitSettings = 0 }) => sum + gitSettings, 0);
  const own = Number(env.GIT_CONFIG_COUNT) - added;
  return {
    ...without(env, isCallers),
    ...(added > 0 && own >= 0 && { GIT_CONFIG_COUNT: own > 0 ? String(own) : undefined }),
    PATH: PATH?.join(":"),
  };
}

/** As `withoutCaller`, for a child that is not in the caller's row either, and does not end with the caller's job. */
export function apartFromCaller(env: Environment = process.env): Environment {
  return { ...withoutCaller(env), ...apartFromTask(env) };
}

/** Starts a child that may outlive this process, with nothing of the caller's. */
export function startDetached(argv: string[], { cwd, env }: Pick<RunOptions, "cwd" | "env"> = {}): Bun.Subprocess {
  return spawnDetached(argv, { cwd, env: { ...withoutCaller(), ...env } });
}

/** Linux shares the processor among sessions before it looks at a process's own priority. */
const AT_LOW_PRIORITY = `{ echo 19 >/proc/self/autogroup; } 2>/dev/null
command -v ionice >/dev/null && set -- ionice -t -c 2 -n 7 "$@"
exec nice -n 19 "$@"`;

/** As `startDetached`, for work that nobody waits for: it gives way to all else. */
export function startInBackground(argv: string[], options: Pick<RunOptions, "cwd" | "env"> = {}): void {
  startDetached(["/bin/sh", "-c", AT_LOW_PRIORITY, "wt", ...argv], options);
}
