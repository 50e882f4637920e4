// The variables that describe whoever called `wt`, rather than what their person has set. They must not reach another
// agent, a row, the tmux server or the daemon. A test compares these lists with what the real CLIs set.

type Variables = Record<string, string | undefined>;

/** Set to a tree's mark in its leader's environment. It finds the members whose parent has gone. */
export const TREE_VARIABLE = "WT_PROCESS_TREE";

/** An agent's session, by name. A CLI's settings begin alike, such as CLAUDE_CODE_OAUTH_TOKEN, and must stay. */
const OF_AN_AGENT = [
  /^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE|PLUGIN_.*))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SESSION_(ID|ATTENDED)|(CHILD|MESSAGING|PERSONS|STARTER)_.*)$/,
  /^(GEMINI_CLI(_IN_SHELL|_NO_RELAUNCH)?|OPENCODE(_PID)?|COPILOT_(CLI(_(BINARY|RESOLVED)_.*)?|AGENT_SESSION_ID|LOADER_PID))$/,
  /^CODEX_((SESSION|THREAD|TOOL_CALL)_ID|CI|VERSION|SANDBOX(_NETWORK_DISABLED)?|(APPLY_PATCH|MANAGED)_.*)$/,
];
const OF_A_TASK = /^WT_(NAME|REPO|PORT|JOB_.*|SET|SET_.*|SHELL_CD)$/;
const OF_A_ROW = /^(TMUX_PANE|CMUX_(WORKSPACE|SURFACE|PANEL|TAB|TERMINAL_LIFECYCLE)_ID)$/;

const UNASKED = { GIT_TERMINAL_PROMPT: "0", GIT_ASKPASS: "", SSH_ASKPASS: "" };

/**
 * What a CLI sets so that its commands never wait for a person. A person may set the same, so `sign` must hold.
 * `gitSettings` is how many it adds to the end of those in GIT_CONFIG_COUNT.
 */
const IMPOSED: { sign(env: Variables): unknown; values: Variables; gitSettings?: number }[] = [
  {
    sign: (env) => env.CLAUDECODE,
    values: { GIT_EDITOR: "true", COREPACK_ENABLE_AUTO_PIN: "0", NoDefaultCurrentDirectoryInExePath: "1" },
  },
  {
    sign: (env) => env.CODEX_THREAD_ID || env.CODEX_CI,
    values: {
      TERM: "dumb",
      COLORTERM: "",
      NO_COLOR: "1",
      PAGER: "cat",
      GIT_PAGER: "cat",
      GH_PAGER: "cat",
      LC_ALL: "C.UTF-8",
      LC_CTYPE: "C.UTF-8",
    },
  },
  {
    sign: (env) => env.GEMINI_CLI_IN_SHELL,
    values: {
      ...UNASKED,
      GCM_INTERACTIVE: "never",
      GH_PROMPT_DISABLED: "1",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GIT_CONFIG_SYSTEM: "/dev/null",
      PAGER: "cat",
      GIT_PAGER: "cat",
      DISPLAY: "",
      DBUS_SESSION_BUS_ADDRESS: "",
    },
    gitSettings: 7,
  },
  {
    sign: (env) => env.COPILOT_CLI,
    values: { ...UNASKED, GCM_INTERACTIVE: "Never", GIT_OPTIONAL_LOCKS: "0" },
    gitSettings: 3,
  },
  { sign: (env) => env.OPENCODE_PID, values: { AGENT: "1" } },
  {
    // Kimi sets nothing that names it.
    sign: (env) => env.TERM === "dumb" && env.NO_COLOR === "1" && env.GIT_TERMINAL_PROMPT === "0",
    values: { TERM: "dumb", NO_COLOR: "1", GIT_TERMINAL_PROMPT: "0" },
  },
];

/** Codex's folders of helpers, one of which lasts only as long as its session. */
const AGENTS_FOLDER = /\/(codex-path|codex-arg0\w+)$/;

/** As a child's `env`, takes away the calling agent's session, and the caller's task or job. */
export function withoutCaller(env: Variables = process.env): Variables {
  const imposed = IMPOSED.flatMap(({ sign, values }) =>
    sign(env) ? Object.keys(values).filter((name) => env[name] === values[name]) : [],
  );
  const PATH = env.PATH?.split(":").filter((folder) => !AGENTS_FOLDER.test(folder));
  const added = IMPOSED.reduce((sum, { sign, gitSettings = 0 }) => sum + (sign(env) ? gitSettings : 0), 0);
  const own = Number(env.GIT_CONFIG_COUNT) - added;
  return {
    ...unset([...named(env, [...OF_AN_AGENT, OF_A_TASK]), ...imposed]),
    ...(added > 0 && own >= 0 && { GIT_CONFIG_COUNT: own > 0 ? String(own) : undefined }),
    PATH: PATH?.join(":"),
  };
}

/** As `withoutCaller`, for a child that is not in the caller's row either, and does not end with the caller's job. */
export function apartFromCaller(env: Variables = process.env): Variables {
  return { ...withoutCaller(env), ...unset([...named(env, [OF_A_ROW]), TREE_VARIABLE]) };
}

function named(env: Variables, patterns: RegExp[]): string[] {
  return Object.keys(env).filter((name) => patterns.some((pattern) => pattern.test(name)));
}

function unset(names: string[]): Variables {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}
