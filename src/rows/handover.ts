// Gives a row the environment of whoever opens it, in place of the older one of tmux's server or of cmux.
//
// Arguments show in every list of processes, so the values travel in a script that only their owner can read, and
// that deletes itself as it starts.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../platform/files.ts";
import { removeOlderFiles } from "../platform/lazy-fs.ts";
import { stateDir } from "../platform/paths.ts";
import { childEnvironment } from "../platform/process.ts";
import { shellQuote } from "../platform/shell-quote.ts";
import { apartFromCaller } from "../runtimes/caller.ts";

/** The row's own, which the caller's never replace. */
const OF_THE_TERMINAL = ["TERM", "TERM_PROGRAM*", "TMUX", "TMUX_PANE", "PWD"];
/** The row's own serve where the caller has none. */
const DEFAULTS = ["SHELL", "COLORTERM"];
/** True only of the caller's shell or its terminal. */
const LEFT_BEHIND = ["_", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "TERMCAP", "STY", "GPG_TTY"];
/** cmux may start a row's shell only once the row is looked at. */
const LONGEST_WAIT_MS = 7 * 24 * 3_600_000;

/** `kept` are more of the row's own variables, with `*` for any ending. `added` are set whatever the caller has. */
export type HandoverOptions = { kept?: string[]; added?: Record<string, string> };

/** `start` gets the words that run `command` with this environment, and the script, which is gone once they have. */
export async function withHandover<Result>(
  command: string[],
  options: HandoverOptions,
  start: (words: string[], script: string) => Promise<Result>,
): Promise<Result> {
  const folder = join(stateDir(), "rows");
  removeOlderFiles(folder, LONGEST_WAIT_MS);
  const script = join(folder, crypto.randomUUID().slice(-12));
  writeAtomic(script, scriptFor(options), { mode: 0o600, durable: false });
  try {
    return await start(["/bin/sh", script, ...command], script);
  } catch (error) {
    rmSync(script, { force: true });
    throw error;
  }
}

function scriptFor({ kept = [], added }: HandoverOptions): string {
  const own = [...OF_THE_TERMINAL, ...kept];
  const withheld = new RegExp(`^(${[...own, ...LEFT_BEHIND].join("|").replaceAll("*", ".*")})$`);
  const given = Object.entries(childEnvironment(apartFromCaller())).filter(([name]) => !withheld.test(name));
  // `command` keeps a variable that this shell holds read-only from ending it.
  const exports = [...given, ...Object.entries(added ?? {})].flatMap(([name, value]) =>
    value !== undefined && /^[A-Za-z_]\w*$/.test(name) ? `command export ${shellQuote(`${name}=${value}`)}` : [],
  );
  return `PATH=/usr/bin:/bin:$PATH
rm -f -- "$0"
{
${process.env.GPG_TTY ? "wt_tty=$(tty)" : ""}
for wt_name in $(env | LC_ALL=C sed -n 's/^\\([A-Za-z_][A-Za-z0-9_]*\\)=.*/\\1/p'); do
  case $wt_name in ${[...own, ...DEFAULTS].join(" | ")}) ;; *) command unset "$wt_name" ;; esac
done
${exports.join("\n")}
\${wt_tty:+export GPG_TTY="$wt_tty"}
} 2>/dev/null
exec "$@"
`;
}
