import { runAttached } from "../platform/attached.ts";
import { run } from "../platform/process.ts";
import { SSH_FAILED, SURVEY, sshCommand, unreachable } from "./ssh.ts";
import { enterLine, type RowTarget } from "./target.ts";

/** Trying again would not help, and might get this machine banned. */
const TURNED_AWAY = /Permission denied|Host key verification failed|Too many authentication failures/;

/** Shows a host's session on this terminal until it ends or is left, connecting again whenever the line drops. */
export async function followSession(host: string, target: RowTarget, onLost: () => void): Promise<number> {
  const attach = sshCommand(host, enterLine(host, target), { prompts: true, terminal: true, ownConnection: true });
  for (;;) {
    // ssh reports a signal as it does a lost line. Connecting again from a closed row would detach the row that replaced it.
    let isEnded = false;
    const end = (): void => {
      isEnded = true;
    };
    process.on("SIGHUP", end).on("SIGTERM", end);
    const code = await runAttached(attach);
    process.off("SIGHUP", end).off("SIGTERM", end);
    if (code !== SSH_FAILED || isEnded) return code;
    onLost();
    await untilReachable(host);
  }
}

async function untilReachable(host: string): Promise<void> {
  for (let pauseMs = 500; ; pauseMs = Math.min(pauseMs * 2, 5000)) {
    await Bun.sleep(pauseMs);
    const { code, stderr } = await run(sshCommand(host, "true", SURVEY), SURVEY);
    if (code === 0) return;
    if (TURNED_AWAY.test(stderr)) throw unreachable(host, stderr);
  }
}
