// Stands in front of the real ssh, and breaks a move at one of its calls: CUT="<call> <before|after> <line|kill>".
// `before`: the host never gets the call. `after`: it answers, and the answer is lost. `kill` also kills the caller.
import { encodeFrame, frameReader } from "../../src/remote/move/frames.ts";
import { GREETING, LENGTH_DIGITS } from "../../src/remote/protocol.ts";

const [step, when, how] = process.env.CUT!.split(" ");
const ssh = Bun.spawn(process.argv.slice(2), { stdio: ["pipe", "pipe", "inherit"] });
const asked: string[] = [];

function cut(): never {
  if (how === "kill") process.kill(process.ppid, "SIGKILL");
  ssh.kill("SIGKILL");
  process.exit(255);
}

/** Passes on the first `lengthOf` bytes as they are, and then whole frames. */
async function relay(from, lengthOf: (start: Buffer) => number, write, onFrame) {
  const read = frameReader();
  let start: Buffer | null = Buffer.alloc(0);
  for await (let piece of from) {
    if (start) {
      start = Buffer.concat([start, piece]);
      const length = lengthOf(start);
      if (!(start.length >= length)) continue;
      await write(start.subarray(0, length));
      [piece, start] = [start.subarray(length), null];
    }
    for (const frame of read(piece)) {
      onFrame(frame.header);
      await write(encodeFrame(frame));
    }
  }
}

relay(
  Bun.stdin.stream(),
  (start) => LENGTH_DIGITS + Number(start.subarray(0, LENGTH_DIGITS).toString()),
  (bytes) => Promise.all([ssh.stdin.write(bytes), ssh.stdin.flush()]),
  (call) => {
    if (call?.name === step && when === "before") cut();
    if (call) asked.push(call.name);
  },
).then(() => ssh.stdin.end());
await relay(
  ssh.stdout,
  () => GREETING.length,
  (bytes) => Bun.write(Bun.stdout, bytes),
  () => asked.shift() === step && cut(),
);
process.exit(await ssh.exited);
