import { failed } from "./errors.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Holds back Ctrl-C and its kin while a change must be finished or undone. `check` throws if one came. */
export function holdSignals(): Disposable & { check(): void } {
  let received: NodeJS.Signals | null = null;
  const note = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  for (const signal of SIGNALS) process.on(signal, note);
  return {
    check() {
      if (received)
        throw failed("interrupted", `Interrupted by ${received}; nothing was made.`, "Run the command again.");
    },
    [Symbol.dispose]() {
      for (const signal of SIGNALS) process.off(signal, note);
    },
  };
}

/** Aborts at Ctrl-C and its kin, so that the process can end its children first. A second one ends it at once. */
export function abortOnSignals(reason?: Error): AbortSignal {
  const controller = new AbortController();
  for (const signal of SIGNALS) process.once(signal, () => controller.abort(reason));
  return controller.signal;
}
