// This machine's part in a move, whether the person's command runs here or a connection's calls arrive here.

import { statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { fingerprint } from "../../platform/fingerprint.ts";
import { acquireLock } from "../../platform/lock.ts";
import { stateDir } from "../../platform/paths.ts";
import { requireWritableState } from "../../platform/store/store.ts";
import { VERSION } from "../../platform/version.ts";
import { Arrival } from "./arrival.ts";
import { Learner } from "./bases.ts";
import { type Given, type Gives, type Manifest, MOVE_PROTOCOL, type MoveCall, type MoveSide } from "./calls.ts";
import { Cargo } from "./cargo.ts";
import { clearLeft, Departure } from "./departure.ts";
import { NO_BYTES } from "./frames.ts";
import { settleTasks } from "./settle.ts";

type Handlers = {
  [Name in MoveCall]: (given: Given<Name>, bytes: Uint8Array) => Promise<Gives<Name> & { bytes?: Uint8Array }>;
};

/** `gone` aborts when nobody is waiting for an answer any more. */
export function thisSide(gone: AbortSignal): MoveSide {
  requireWritableState();
  const [cargo, locks, locked] = [new Cargo(), new DisposableStack(), new Set<string>()];
  // A second try waits here until what is left of the first has ended.
  const lock = async (ids: string[]): Promise<void> => {
    for (const id of [...new Set(ids).difference(locked)].sort()) {
      locks.use(await acquireLock(join(stateDir(), "locks", `move-${id}`)));
      locked.add(id);
    }
  };
  const [departure, arrival, learner] = [new Departure(cargo, lock, gone), new Arrival(cargo, lock), new Learner()];
  let manifest: Manifest | undefined;
  const done = (): Record<string, never> => ({});
  const handlers: Handlers = {
    hello: async () => ({ protocol: MOVE_PROTOCOL, version: VERSION, machine: machineId() }),
    offer: (given) => departure.offer(given),
    pack: (given) => departure.pack(given),
    read: async ({ item, offset, length }) => ({ bytes: await cargo.read(item, offset, length) }),
    release: (given) => departure.release(given).then(done),
    clear: async ({ ids }) => ({ remarks: await clearLeft(ids) }),
    check: (given) => arrival.check(given),
    async want(given) {
      manifest = given;
      return { items: await arrival.want(given, learner.repo) };
    },
    write: async ({ item }, bytes) => Promise.resolve(cargo.append(item, bytes)).then(done),
    build: (given) => arrival.build(given).then(done),
    discard: () => arrival.discard().then(done),
    open: (given) => lock(given.tasks.map(({ id }) => id)).then(() => settleTasks(given)),
    bases: (given) => learner.bases(given),
    learn: () => learner.learn(manifest, cargo).then(done),
    clone: async (given) => ({ root: await learner.clone(given) }),
  };
  let last: Promise<unknown> = Promise.resolve();
  return {
    host: null,
    call(name, given, bytes = NO_BYTES) {
      const answer = last.then(() => handlers[name](given, bytes));
      last = answer.catch(() => {});
      return answer;
    },
    async [Symbol.asyncDispose]() {
      await last;
      using _locks = locks;
      using _cargo = cargo;
      await departure[Symbol.asyncDispose]();
    },
  };
}

/** The same for two aliases of one login. */
function machineId(): string {
  const { dev, ino, birthtimeMs } = statSync(stateDir());
  return fingerprint([hostname(), stateDir(), dev, ino, birthtimeMs].join(" "));
}
