// Runs one `wt` command on a host.
import { failed, systemCode, type WtError } from "../platform/errors.ts";
import { childEnvironment, findProgram, lastLine, run } from "../platform/process.ts";
import { GREETING, type HostRequest, ON_STDIN, requestInput, requestLine, WT_ON_HOST } from "./protocol.ts";
import { SSH_FAILED, SURVEY, sshCommand, unreachable } from "./ssh.ts";

const NOT_FOUND = 127;

/** Linux takes no argument over 128 KiB, and the whole line is one argument of the shell. */
const LONGEST_LINE = 100_000;

/** ssh reports a command that died of a signal as it does a lost connection. This sh turns that into an exit code. */
const SURVIVING_CTRL_C = `exec sh -c 'trap : INT; "$@"; exit' sh`;

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export type HostStreams = {
  input?: Chunks;
  onOutput(bytes: Uint8Array): void;
  onRemarks(bytes: Uint8Array): void;
  /** Whether ssh may ask the person. */
  prompts: boolean;
};

/**
 * Passes on what the command prints as it comes, and returns its exit code. Throws when it never started.
 * A request that is given as a function is worked out while ssh and the host's `wt` start.
 */
export function streamCommand(
  host: string,
  request: HostRequest | (() => Promise<HostRequest>),
  streams: HostStreams,
): Promise<number> {
  async function* input(): AsyncGenerator<Uint8Array> {
    yield requestInput(typeof request === "function" ? await request() : request);
    yield* streams.input ?? [];
  }
  return streamLine(host, requestLine(host, ON_STDIN), input(), streams);
}

/** As `streamCommand`, for any line that ends by running `wt --serve`. */
export async function streamLine(host: string, line: string, input: Chunks, streams: HostStreams): Promise<number> {
  using started = startSsh(sshCommand(host, line, { prompts: streams.prompts }), ["pipe", "pipe", "pipe"]);
  const { ssh } = started;
  const ended = Promise.all([relayOutput(ssh.stdout, ssh.stderr, streams), ssh.exited]);
  // Input that fails ends the call, but input that has more to come does not hold it up.
  const fed = feed(ssh.stdin, input).then(() => ended);
  const [{ greeted, heldRemarks }, code] = await Promise.race([ended, fed]);
  if (!greeted) throw neverStarted(host, code, heldRemarks);
  if (code === SSH_FAILED || ssh.signalCode) throw connectionLost(host);
  return code;
}

/** Gives the command this terminal, for its colours, pager and questions. Null when the request is too large. */
export async function runOnTerminal(host: string, request: HostRequest): Promise<number | null> {
  const line = requestLine(host, request, `${SURVIVING_CTRL_C} ${WT_ON_HOST}`);
  if (line.length > LONGEST_LINE) return null;
  const command = sshCommand(host, line, { prompts: true, terminal: true });
  using started = startSsh(command, ["inherit", "inherit", "inherit"]);
  const code = await started.ssh.exited;
  if (code === SSH_FAILED) throw unreachable(host, "");
  if (code === NOT_FOUND) throw notInstalled(host, "");
  return code;
}

/** For asking many hosts at once: bounded, and never a prompt. Returns what a command that succeeded printed. */
export async function surveyCommand(
  host: string,
  request: HostRequest,
  timeoutMs: number = SURVEY.timeoutMs,
): Promise<string> {
  const line = requestLine(host, request);
  const { code, stdout, stderr, timedOut } = await run(sshCommand(host, line, SURVEY), { timeoutMs });
  const start = stdout.indexOf(GREETING);
  if (start < 0) throw neverStarted(host, timedOut ? SSH_FAILED : code, stderr);
  if (code === 0) return stdout.slice(start + GREETING.length);
  const [, cause, next = ""] = /^error: (.*)\n(.*)/m.exec(stderr) ?? [];
  throw cause ? failed("host-failed", cause, next) : connectionLost(host);
}

/** Drops the output before the greeting. Remarks wait for it, since without it they are the reason to report. */
export async function relayOutput(
  stdout: AsyncIterable<Uint8Array>,
  stderr: AsyncIterable<Uint8Array>,
  { onOutput, onRemarks }: Pick<HostStreams, "onOutput" | "onRemarks">,
): Promise<{ greeted: boolean; heldRemarks: string }> {
  let greeted = false;
  const held: Uint8Array[] = [];
  const output = async (): Promise<void> => {
    let seen = Buffer.alloc(0);
    for await (const chunk of stdout) {
      if (greeted) {
        onOutput(chunk);
        continue;
      }
      seen = Buffer.concat([seen.subarray(-GREETING.length), chunk]);
      const start = seen.indexOf(GREETING);
      if (start < 0) continue;
      greeted = true;
      for (const remarks of held.splice(0)) onRemarks(remarks);
      onOutput(seen.subarray(start + GREETING.length));
    }
  };
  const remarks = async (): Promise<void> => {
    for await (const chunk of stderr) greeted ? onRemarks(chunk) : held.push(chunk);
  };
  await Promise.all([output(), remarks()]);
  return { greeted, heldRemarks: Buffer.concat(held).toString() };
}

/** Not through execa, whose loading alone costs more than the round trip. ssh ends with the caller. */
function startSsh<In extends Bun.Spawn.Writable, Out extends Bun.Spawn.Readable>(
  command: string[],
  stdio: [In, Out, Out],
): Disposable & { ssh: Bun.Subprocess<In, Out, Out> } {
  if (!findProgram("ssh")) throw failed("no-program", "ssh is not installed.", "Install OpenSSH.");
  const ssh = Bun.spawn(command, { env: childEnvironment(), stdio });
  const stop = (): void => ssh.kill();
  process.once("SIGTERM", stop);
  return {
    ssh,
    [Symbol.dispose]() {
      process.off("SIGTERM", stop);
      stop();
    },
  };
}

/** When the other end stops reading, its exit code says why. */
async function feed(sink: Bun.FileSink, input: Chunks): Promise<void> {
  try {
    for await (const chunk of input) await Promise.all([sink.write(chunk), sink.flush()]);
    await sink.end();
  } catch (error) {
    if (!["EPIPE", "ECONNRESET"].includes(systemCode(error) ?? "")) throw error;
  }
}

function neverStarted(host: string, code: number, stderr: string): WtError {
  if (code === SSH_FAILED) return unreachable(host, stderr);
  return notInstalled(host, code === NOT_FOUND ? "" : lastLine(stderr));
}

function notInstalled(host: string, said: string): WtError {
  const message = said ? `Coppice did not start on ${host}: ${said}` : `Coppice is not installed on ${host}.`;
  return failed("not-installed", message, `Install it: wt -H ${host} install`);
}

function connectionLost(host: string): WtError {
  return failed(
    "connection-lost",
    `The connection to ${host} was lost. The command may still finish there.`,
    `See how things stand: wt -H ${host} list`,
  );
}
