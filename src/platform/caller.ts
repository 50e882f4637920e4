// The variables that Coppice and a row set to say where a process runs. `runtimes/caller.ts` adds those of agents.

type Variables = Record<string, string | undefined>;

/** Set to a tree's mark in its leader's environment. It finds the members whose parent has gone. */
export const TREE_VARIABLE = "WT_PROCESS_TREE";

export const OF_A_TASK = /^WT_(NAME|REPO|PORT|JOB_.*|SET|SET_.*|SHELL_CD)$/;
const OF_A_ROW = /^(TMUX_PANE|CMUX_(WORKSPACE|SURFACE|PANEL|TAB|TERMINAL_LIFECYCLE)_ID)$/;

/** As a child's `env`, for one that is in neither the caller's task nor its row, and does not end with its job. */
export function apartFromTask(env: Variables = process.env): Variables {
  return { ...without(env, (name) => OF_A_TASK.test(name) || OF_A_ROW.test(name)), [TREE_VARIABLE]: undefined };
}

/** As a child's `env`, takes these away. */
export function without(env: Variables, isUnwanted: (name: string) => boolean): Variables {
  return Object.fromEntries(Object.keys(env).flatMap((name) => (isUnwanted(name) ? [[name, undefined]] : [])));
}
