// What a VM may ask of the Mac. A request travels as a cmux notification: the kind is its title, the rest its body.
// There is no reply, so each caller also tells the person how to do it by hand.
import { findProgram, run } from "../../platform/process.ts";
import { rowSettings } from "../settings.ts";
import { cmuxTuiFile, rowAddress } from "./vm-session.ts";

/** `send` is true when cmux took the request, which is not to say that the Mac carried it out. */
export type Relay = { host: string; send(request: RowRequest): Promise<boolean> };

/** Null unless this is a VM and a cmux row shows this process. */
export async function findRelay(): Promise<Relay | null> {
  const { host } = rowSettings();
  const program = host && findCmuxTui();
  if (!host || !program) return null;
  const { CMUX_TUI_SOCKET: socket, CMUX_TUI_TERMINAL_ID: terminal = "" } = await rowAddress("request");
  if (!socket?.startsWith("/") || !/^term_[0-9a-f]{32}$/.test(terminal)) return null;
  return {
    host,
    async send({ kind, ...fields }) {
      if (!isPlainPath("path" in fields ? fields.path : fields.repo)) return false;
      // Nothing reads the id: without it cmux would drop a second request that is the same as the first.
      const body = JSON.stringify({ host, ...fields, request_id: crypto.randomUUID().replaceAll("-", "") });
      const notify = ["notify", "--surface", terminal, "--title", kind, "--body", body];
      const options = { env: { CMUX_SOCKET: undefined }, cwd: "/", timeoutMs: 10_000 };
      return (await run([program, "--socket", socket, ...notify], options)).code === 0;
    },
  };
}

export function findCmuxTui(): string | null {
  return findProgram("cmux-tui") ?? findProgram(cmuxTuiFile("cmux-tui"));
}

export const REQUEST_KINDS = ["wt-open", "wt-attach", "wt-close"] as const;

export type RowRequest =
  { kind: "wt-open"; path: string } | { kind: "wt-attach" | "wt-close"; repo: string; task: string };

/** Whether a path may be relayed: absolute, in normal form, and with nothing that a shell would read. */
export function isPlainPath(path: string): boolean {
  return path.startsWith("/") && !/[\p{Cc}'"`$\\;]|\/\/|\/$|\/\.\.(\/|$)/u.test(path);
}
