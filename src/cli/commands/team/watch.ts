import { failed } from "../../../platform/errors.ts";
import { withTilde } from "../../../platform/paths.ts";
import { findProgram } from "../../../platform/process.ts";
import { printable } from "../../../platform/text.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { openDesk } from "../../../teams/mail/desk.ts";
import { tryWatchLock, watchMail } from "../../../teams/tmux/watch.ts";
import { command } from "../../kit/command.ts";
import { repoFlag } from "../../kit/flags.ts";
import { log, print } from "../../kit/output.ts";
import { NO_TMUX, sessionFrom, tmuxFlags } from "./tmux-flags.ts";

export default command({
  description: "Announce new mail in each recipient's tmux pane, once",
  details:
    "display uses the status line. codex-prompt and send-keys type a prompt, and only to an idle agent whose prompt is empty.",
  examples: ["wt team watch", "wt team watch --mode codex-prompt"],
  args: { ...tmuxFlags, once: { type: "boolean", description: "Make one pass and exit" }, repo: repoFlag },
  async run(args) {
    const repo = resolveRepo(args.repo);
    const { root } = openDesk(repo, process.cwd());
    if (!findProgram("tmux")) return print(NO_TMUX);
    using lock = tryWatchLock(repo);
    if (!lock)
      throw failed(
        "watching",
        `A watcher is already running for ${repo.slug}.`,
        "To change its mode, run: wt team up --mode MODE",
      );
    if (!args.once) log.info(`Watching ${withTilde(root)}. Stop with Ctrl-C.`);
    await watchMail(repo, { ...args, session: sessionFrom(args.session), report: (line) => print(printable(line)) });
  },
});
