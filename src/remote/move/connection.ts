// A host's side of a move, over one ssh session. All that the host holds for the move goes when that session does.

import { PassThrough } from "node:stream";
import * as v from "valibot";
import { asWtError, failed, WtError } from "../../platform/errors.ts";
import { lastLine } from "../../platform/process.ts";
import { validate } from "../../platform/validate.ts";
import { streamCommand } from "../call.ts";
import { CALLS, type Given, type MoveCall, type MoveSide } from "./calls.ts";
import { encodeFrame, type Frame, frameReader, NO_BYTES } from "./frames.ts";

/** A host does not notice a laptop that has gone to sleep, so it gives up on one that stops saying it is there. */
const HEARTBEAT_MS = 5000;
const SILENCE_MS = 45_000;
const USAGE_EXIT = 2;

const Call = v.object({ name: v.picklist(Object.keys(CALLS) as MoveCall[]), given: v.unknown() });
const Failure = v.object({
  message: v.string(),
  code: v.string(),
  next: v.string(),
  exit: v.picklist(["failed", "usage", "refused"]),
});
const Reply = v.union([v.object({ failure: Failure }), v.object({ gives: v.unknown() })]);

/** `reword` makes the advice in a host's error right for this terminal. */
export type ConnectOptions = { prompts: boolean; onRemarks(bytes: Uint8Array): void; reword(text: string): string };

export function connect(host: string, { prompts, onRemarks, reword }: ConnectOptions): MoveSide {
  const outgoing = new PassThrough();
  const waiting: PromiseWithResolvers<Frame>[] = [];
  const read = frameReader();
  let early: Uint8Array[] | null = [];
  const heartbeat = setInterval(() => outgoing.write(encodeFrame({ header: null, bytes: NO_BYTES })), HEARTBEAT_MS);
  const ended = streamCommand(
    host,
    { argv: ["remote", "move"], repo: null },
    {
      prompts,
      input: outgoing,
      onRemarks: (bytes) => (early ? void early.push(bytes) : onRemarks(bytes)),
      onOutput(piece) {
        for (const frame of read(piece)) {
          for (const bytes of early ?? []) onRemarks(bytes);
          early = null;
          waiting.shift()?.resolve(frame);
        }
      },
    },
  )
    .then((code) => endedError(host, code, early && Buffer.concat(early).toString()), asWtError)
    .finally(() => clearInterval(heartbeat));

  return {
    host,
    async call(name, given, bytes = NO_BYTES) {
      const answer = Promise.withResolvers<Frame>();
      waiting.push(answer);
      outgoing.write(encodeFrame({ header: { name, given }, bytes }));
      const frame = await Promise.race([answer.promise, ended]);
      if (frame instanceof WtError) throw frame;
      const reply = validate(Reply, frame.header, `The answer from ${host}`);
      if ("gives" in reply)
        return { ...validate(CALLS[name].gives, reply.gives, `The answer from ${host}`), bytes: frame.bytes };
      const { message, next, ...details } = reply.failure;
      throw new WtError(`${host}: ${message}`, { ...details, next: reword(next) });
    },
    async [Symbol.asyncDispose]() {
      clearInterval(heartbeat);
      outgoing.end();
      await ended;
    },
  };
}

/** On the host: answers calls until the caller has gone. `gone` tells a call that is waiting for something. */
export async function answerCalls(
  side: MoveSide,
  input: ReadableStream<Uint8Array>,
  write: (bytes: Uint8Array) => void,
  gone: AbortController,
): Promise<void> {
  const [calls, read, reader] = [new PassThrough({ objectMode: true }), frameReader(), input.getReader()];
  const silence = setTimeout(() => void reader.cancel(), SILENCE_MS);
  const listening = (async (): Promise<void> => {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      silence.refresh();
      for (const frame of read(next.value)) if (frame.header !== null) calls.write(frame);
    }
  })()
    .catch(() => {})
    .finally(() => {
      clearTimeout(silence);
      gone.abort();
      calls.end();
    });
  try {
    for await (const frame of calls) if (!gone.signal.aborted) write(encodeFrame(await answer(side, frame)));
  } finally {
    await reader.cancel();
    await listening;
  }
}

async function answer(side: MoveSide, frame: Frame): Promise<Frame> {
  try {
    const { name, given } = validate(Call, frame.header, "The call");
    const checked: Given<MoveCall> = validate(CALLS[name].given, given, "The call");
    const { bytes = NO_BYTES, ...gives } = await side.call(name, checked, frame.bytes);
    return { header: { gives }, bytes };
  } catch (error) {
    const { message, details } = asWtError(error);
    return { header: { failure: { message, ...details } }, bytes: NO_BYTES };
  }
}

/** `said` is all that a host printed which never answered. */
function endedError(host: string, code: number, said: string | null): WtError {
  if (said === null) return failed("connection-lost", `wt on ${host} ended (exit ${code}).`, "Run it again.");
  if (code === USAGE_EXIT) return outdatedHost(host);
  const [, cause = lastLine(said), next = `Run: wt -H ${host} doctor`] = /^error: (.*)\n(.*)/m.exec(said) ?? [];
  return failed("host-failed", `${host}: ${cause}`, next);
}

export function outdatedHost(host: string): WtError {
  return failed("host-outdated", `wt on ${host} is too old for this move.`, `Update it: wt -H ${host} update`);
}
